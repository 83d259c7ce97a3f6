import type { Env } from '../../base/env.ts';
import { describeError } from '../../base/errors.ts';
import { type Address, listAddresses } from '../../config/address.ts';
import type { Config } from '../../config/config.ts';
import { userSettingsFile } from '../../config/files.ts';
import { profileId } from '../../config/layer.ts';
import { inspectConfig, loadConfig } from '../../config/load.ts';
import { listProfiles, type ProfileSummary } from '../../config/profiles.ts';
import type { Sheet } from '../../config/stack.ts';
import { ownValue, valueAt } from '../../config/view.ts';
import { withShortPath } from '../board/labels.ts';
import { List } from '../ui/widgets.ts';

/** One row of the screen. */
export interface Field extends Address {
  /** What applies, with every layer. */
  value: unknown;
  from: Sheet[];
  /** What the user's file says in this scope. */
  own: unknown;
}

/** What the Settings screen shows. It edits the user's file, and the project's only shows through. */
export class SettingsModel {
  readonly file: string;
  readonly list = new List(() => this.fields);
  config: Config;
  /** Why the project's file is left out, if it is. */
  notice: string | undefined;
  /** Absent in the global scope. */
  profile: ProfileSummary | undefined;
  private fields: Field[] = [];

  constructor(
    private readonly env: Env,
    private readonly projectRoot: string,
  ) {
    this.file = userSettingsFile(env);
    this.config = this.load();
    this.show(undefined);
  }

  /** The global scope, then each profile. */
  get scopes(): (ProfileSummary | undefined)[] {
    return [undefined, ...listProfiles(this.config)];
  }

  get scopeIndex(): number {
    return this.scopes.findIndex((scope) => scope?.name === this.profile?.name);
  }

  /** Whether the user's file has a table for the profile that is shown. */
  get hasOwnTable(): boolean {
    const id = profileId(this.profile?.name ?? '');
    return this.config.layers.some(({ origin, profiles }) => origin === 'user' && profiles.has(id));
  }

  /** Reads the files again, which anyone may have changed since. */
  reload(profile = this.profile?.name): void {
    this.config = this.load();
    this.show(profile);
  }

  /** Goes to a scope, and stays on the same key where that scope has it. */
  show(profile: string | undefined): void {
    const { config } = this;
    const selected = this.list.selected && labelOf(this.list.selected);
    this.profile = listProfiles(config).find(({ name }) => name === profile);
    this.fields = listAddresses(this.profile?.name).map((address) => ({
      ...address,
      ...valueAt(config, address),
      own: ownValue(config, address),
    }));
    this.list.index = Math.max(0, this.fields.map(labelOf).indexOf(selected ?? ''));
  }

  step(by: number): void {
    const { scopes } = this;
    this.show(scopes.at((this.scopeIndex + by) % scopes.length)?.name);
  }

  private load(): Config {
    const { env, projectRoot } = this;
    try {
      const { config, untrusted } = inspectConfig(env, projectRoot);
      this.notice = untrusted && "The project's sandbox.toml is left out until you trust it: sandmux trust";
      return config;
    } catch (error) {
      // A fault in the project's file is no reason to lock the user out of their own. One in their own throws again.
      const config = loadConfig(env);
      this.notice = withShortPath(describeError(error)).split('\n')[0];
      return config;
    }
  }
}

export function labelOf({ path, name }: Address): string {
  return path[0] === 'agents' ? path.join('.') : name;
}

export function oneLine(text: string): string {
  return text.trim().replace(/\r?\n/g, ' ↵ ');
}
