import type { SANDBOX_KEYS, Values } from './schema.ts';
import type { SecretSetting } from './secrets.ts';

export type { MountSetting } from './mount.ts';
export type { SecretSetting } from './secrets.ts';

type Keys = typeof SANDBOX_KEYS;
type Written = Required<Values<Keys>>;
type AlwaysSet = {
  [Name in keyof Keys]: Keys[Name] extends { default: unknown } ? Name : Written[Name] extends unknown[] ? Name : never;
}[keyof Keys];

/** A profile's settings with every layer applied. Sizes are in megabytes and times in seconds. Absent means none. */
export type Settings = Pick<Written, AlwaysSet> & {
  [Name in Exclude<keyof Keys, AlwaysSet | 'secrets'>]?: Exclude<Written[Name], false>;
} & { secrets: Record<string, SecretSetting> };

/** `pod` is no setting: a Kubernetes site has it, and no other place. */
export type RuntimeName = Exclude<Settings['runtime'], 'auto'> | 'pod';
export type NetworkMode = Settings['network'];

export interface Profile {
  /** The profile's own name, also where a role was asked for. */
  name: string;
  settings: Settings;
  warnings: string[];
}
