import { UsageError } from '../base/errors.ts';
import { type Definition, unknownProfileCure } from './catalogue.ts';
import type { Config } from './config.ts';
import { profileId } from './layer.ts';
import { type Key, SANDBOX_KEYS } from './schema.ts';
import type { Profile, Settings } from './settings.ts';
import { type Sheet, stackOf, trace } from './stack.ts';

export interface ProfileSummary {
  name: string;
  description: string;
  roles: string[];
  builtIn: boolean;
  extends: string | null;
}

/** Applies every layer for a profile or a role, or with no name for the default profile. */
export function resolveProfile(config: Config, nameOrRole = config.defaultProfile): Profile {
  const definition = findProfile(config, nameOrRole);
  const stack = stackOf(config, definition);
  const settings: Record<string, unknown> = {};
  const warnings = hiddenRole(config, definition);
  for (const [name, key] of Object.entries<Key>(SANDBOX_KEYS)) {
    const { value } = trace(stack, name, key);
    if (value !== undefined) settings[name] = value;
    warnings.push(...looserBuiltIn(stack, name, key));
  }
  return { name: definition.name, settings: settings as Settings, warnings };
}

/** The built-in profiles in their shipped order, then the user's and the project's. */
export function listProfiles(config: Config): ProfileSummary[] {
  return [...new Set(config.profiles.values())].map(({ parent, ...rest }) => ({
    ...rest,
    extends: parent?.name ?? null,
  }));
}

export function findProfile(config: Config, nameOrRole: string): Definition {
  const definition = config.profiles.get(profileId(nameOrRole));
  if (definition) return definition;
  throw new UsageError(`there is no profile or role "${nameOrRole}"`, unknownProfileCure(config.profiles, nameOrRole));
}

/** A built-in profile wins over `[sandbox]`, which must not undo a restriction there without a word. */
function looserBuiltIn(stack: Sheet[], name: string, key: Key): string[] {
  if (!key.looseness) return [];
  const final = trace(stack, name, key);
  const globals = stack.filter(({ profile }) => profile === undefined);
  const written = trace(globals, name, key);
  const [winner] = final.from;
  if (winner?.origin !== 'built-in' || written.from.length === 0) return [];
  if (key.looseness(final.value) <= key.looseness(written.value)) return [];
  const [loose, strict] = [final.value, written.value].map((value) => JSON.stringify(value ?? false));
  return [
    `the built-in profile ${winner.profile} sets ${name} = ${loose}, which is looser than ${strict} in your [sandbox]. ` +
      `To keep yours: sandmux config set profiles.${winner.profile}.${name} ${String(written.value)}`,
  ];
}

/** `[profiles.qa]` reads as if it adjusted the role, but it starts afresh, without the restrictions of `review`. */
function hiddenRole({ layers }: Config, { name, parent, roles }: Definition): string[] {
  const id = profileId(name);
  if (parent || roles.some((role) => profileId(role) === id)) return [];
  const holder = layers
    .flatMap((layer) => [...layer.profiles.values()])
    .find(({ values }) => values.roles?.some((role) => profileId(role) === id));
  if (!holder) return [];
  return [
    `the profile ${name} hides the role of that name and has none of the settings of ${holder.name}. ` +
      `To build on them: sandmux config set profiles.${name}.extends ${holder.name}`,
  ];
}
