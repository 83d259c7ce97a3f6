import { AGENT_NAMES } from '../agents/agent.ts';
import { type AgentSettings, type AgentTable, type Entry, entryOf, layOver } from '../agents/entry.ts';
import { isInStateDir, isSettingsFile, parseFile } from '../agents/from-entry/home.ts';
import { shippedEntry } from '../agents/shipped.ts';
import { hasId } from '../agents/templates.ts';
import { findName } from './key-names.ts';
import type { Layer } from './layer.ts';
import { errorAt, type KeyPath } from './source.ts';
import { suggest } from './suggest.ts';

/** What all files say of each agent, with `extends` applied. Also checks all that names an agent. */
export function combineAgents(layers: Layer[]): AgentTable {
  const written = new Map<string, Entry>();
  for (const [given, entry] of layers.flatMap((layer) => [...layer.agents])) {
    const name = findName([...written.keys()], given) ?? given;
    written.set(name, layOver(written.get(name) ?? {}, entry));
  }
  const names = [...new Set([...AGENT_NAMES, ...written.keys()])];
  const refuse = (name: string, key: keyof Entry | undefined, problem: string, cure: string): Error => {
    const having = layers.filter((layer) => entryIn(layer, name));
    const layer = having.findLast((one) => key && entryIn(one, name)?.[key] !== undefined) ?? having.at(-1);
    return errorAt(layer ?? { file: '', text: '' }, ['agents', name, ...(key ? [key] : [])], problem, cure);
  };

  const resolve = (name: string, above: string[]): AgentSettings => {
    const own = written.get(name) ?? {};
    const isBuiltIn = AGENT_NAMES.includes(name);
    if (!own.extends && (isBuiltIn || own.command)) return own;
    const others = names.filter((other) => other !== name);
    if (!own.extends) {
      throw refuse(name, undefined, 'is not an agent', `${suggest(name, others, 'agents')} ${TO_DEFINE}`);
    }
    const fault = (cure: string): Error => refuse(name, 'extends', `is "${own.extends}"`, cure);
    if (isBuiltIn) throw fault(`${name} is built in. Give the variant a name of its own.`);
    const [parent, chain] = [findName(names, own.extends), [...above, name]];
    if (!parent) throw fault(suggest(own.extends, others, 'agents'));
    if (chain.includes(parent)) {
      throw fault(`That makes a circle: ${[...chain, parent].join(' → ')}. Remove one of these extends.`);
    }
    const { title, base = parent, ...inherited } = resolve(parent, chain);
    return { ...layOver(inherited, own), base };
  };

  const table = Object.create(null) as AgentTable;
  for (const name of written.keys()) {
    const settings = (table[name] = resolve(name, []));
    const fault = faultOf(entryOf(name, settings), shippedEntry(settings.base ?? name));
    if (fault) throw refuse(name, ...fault);
  }
  for (const layer of layers) checkReferences(layer, names);
  return table;
}

const TO_DEFINE = 'To define a new one, set its command or extends.';

export function agentNames({ agents }: { agents: AgentTable }): string[] {
  return [...new Set([...AGENT_NAMES, ...Object.keys(agents)])];
}

/** One file's table for an agent, however the file spells the name. */
export function entryIn({ agents }: Layer, name: string): Entry | undefined {
  return agents.get(findName([...agents.keys()], name) ?? name);
}

/** A key that does not fit the others, with its problem and the cure. */
function faultOf(entry: Entry, shipped: Entry): [keyof Entry, string, string] | undefined {
  const loose = entry.credential_files?.find((path) => !isInStateDir(entry, path));
  if (loose) {
    const cure = 'Only that folder is kept off the disk, so set state_dir to a folder that holds the file.';
    return ['credential_files', `has "${loose}", which is not in state_dir`, cure];
  }
  const given = JSON.stringify([entry.args, entry.env, entry.files]);
  const isTold = entry.base_url_variable ?? ['{base_url}', entry.base_url].some((text) => text && given.includes(text));
  if (entry.base_url && shipped.command && !isTold) {
    const cure = 'Set base_url_variable too, or put {base_url} in args, env or files.';
    return ['base_url', `would not reach ${shipped.title}, which has no usual variable for it`, cure];
  }
  const stateless = (['history_paths', 'volatile_paths'] as const).find((key) => entry[key]?.length);
  if (stateless && !entry.state_dir) return [stateless, 'needs state_dir', 'Set that too.'];
  if (entry.history_file && !entry.history_dir) return ['history_file', 'needs history_dir', 'Set that too.'];
  if (hasId(entry.resume_args, entry.resume_env) && !hasId(entry.session_args, entry.session_env) && !shipped.command) {
    const cure = 'Put {id} in session_args or session_env too, so that a conversation begins with that id.';
    return [hasId(entry.resume_args) ? 'resume_args' : 'resume_env', 'has an {id} that the agent is never given', cure];
  }
  for (const [path, text] of Object.entries(entry.files ?? {})) {
    try {
      if (isSettingsFile(entry, path)) parseFile(path, text);
    } catch {
      const format = path.endsWith('.json') ? 'a JSON object' : 'valid TOML';
      return ['files', `has "${path}", which is not ${format}`, 'Mend it, and keep each placeholder within quotes.'];
    }
  }
  return undefined;
}

function checkReferences(layer: Layer, names: string[]): void {
  const check = (path: KeyPath, verb: string, name: string | undefined): void => {
    if (name && !findName(names, name)) throw errorAt(layer, path, `${verb} "${name}"`, suggest(name, names));
  };
  check(['default_agent'], 'is', layer.top.default_agent);
  layer.sandbox.agents?.forEach((name, index) => check(['sandbox', 'agents', index], 'has', name));
  for (const { name: profile, values } of layer.profiles.values()) {
    values.agents?.forEach((name, index) => check(['profiles', profile, 'agents', index], 'has', name));
  }
}
