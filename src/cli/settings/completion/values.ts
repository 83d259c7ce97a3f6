import type { Argument, Command, Option } from 'commander';
import { agentsOf } from '../../../agents/table.ts';
import { agentAddresses, findAddress, listAddresses } from '../../../config/address.ts';
import { agentName } from '../../../config/agent-keys.ts';
import { profileName } from '../../../config/entry-types.ts';
import { inspectConfig } from '../../../config/load.ts';
import { listProfiles } from '../../../config/profiles.ts';
import { formatPath } from '../../../config/source.ts';
import { listSessions } from '../../../records/list.ts';

type Entry = [word: string, description?: string];

export interface Candidates {
  /** What the shell should complete by itself. */
  kind?: 'words' | 'files' | 'folders' | 'programs';
  entries?: Entry[];
}

export function valuesOfOption(option: Option): Candidates {
  if (option.argChoices) return plain(option.argChoices);
  if (option.long === '--dir') return { kind: 'folders' };
  if (option.long === '--on') return sites();
  if (option.long === '--since') return plain(['1h', '12h', '1d', '7d', '30d']);
  if (option.long === '--agent' || option.long === '--each') return { entries: agents() };
  return { entries: option.long === '--profile' ? profiles() : [] };
}

/** What an argument takes follows from its name in the command's declaration. */
export function valuesOfArgument(argument: Argument, command: Command, operands: string[]): Candidates {
  if (argument.argChoices) return plain(argument.argChoices);
  const isFirst = command.registeredArguments[operands.length] === argument;
  switch (argument.name()) {
    case 'name':
    case 'names':
      return { entries: sessions().filter(([name]) => !operands.includes(name)) };
    case 'group':
      return plain([...new Set(listSessions(process.env).sessions.flatMap(({ group }) => group ?? []))]);
    case 'site':
      return sites();
    case 'profile':
      return { entries: profiles() };
    case 'agent':
      return { entries: agents() };
    case 'key':
      return { entries: settingKeys() };
    case 'value':
      return settingValues(operands[0] ?? '');
    case 'command':
      if (!isFirst) return { kind: 'files' };
      return { kind: 'programs', entries: agents() };
    case 'file':
    case 'args':
      return { kind: 'files' };
    default:
      return {};
  }
}

function sessions(): Entry[] {
  return listSessions(process.env).sessions.map(({ name, state }) => [name, state.status]);
}

function sites(): Candidates {
  return plain([...inspectConfig(process.env).config.sites.keys()]);
}

function profiles(): Entry[] {
  return knownProfiles().flatMap(({ name, description, roles }): Entry[] => [
    [name, description],
    ...roles.filter((role) => role !== name).map((role): Entry => [role, `role of ${name}`]),
  ]);
}

function settingKeys(): Entry[] {
  const scopes = [undefined, ...knownProfiles().map(({ name }) => name)];
  const addresses = [
    ...scopes.flatMap((scope) => listAddresses(scope)),
    ...agents().flatMap(([name]) => agentAddresses(name)),
  ];
  return [...new Map(addresses.map(({ path, key }) => [formatPath(path), key.help]))];
}

function settingValues(dotted: string): Candidates {
  const { type } = findAddress(dotted).key;
  if ((type.item ?? type) === agentName) return { entries: agents() };
  return type === profileName ? { entries: profiles() } : plain((type.item ?? type).choices ?? []);
}

function agents(): Entry[] {
  return agentsOf(inspectConfig(process.env, process.cwd()).config).map(({ name, title }) => [name, title]);
}

function knownProfiles(): ReturnType<typeof listProfiles> {
  return listProfiles(inspectConfig(process.env, process.cwd()).config);
}

function plain(words: readonly string[]): Candidates {
  return { entries: words.map((word) => [word]) };
}
