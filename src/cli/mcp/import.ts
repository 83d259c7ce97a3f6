import { agents } from '../../agents/table.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { shortenHome } from '../../base/paths.ts';
import { editDocument, lookUp as lookUpKey } from '../../config/editing/document.ts';
import { openStore, rewrite } from '../../config/editing/store.ts';
import { writeValue } from '../../config/editing/write-value.ts';
import { userSettingsFile } from '../../config/files.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { formatPath, parseToml } from '../../config/source.ts';
import { suggest } from '../../config/suggest.ts';
import { ambientSources, envFiles, lookUp } from '../../credentials/env-files.ts';
import { findProject } from '../../git/core/project.ts';
import { findOwnServers, type FoundServer } from '../../home/mcp/find.ts';
import { type ImportedServer, importServers } from '../../home/mcp/import.ts';
import { type JsonOption, note, report, warn } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import { workingDirectory } from '../working-directory.ts';

export interface ImportOptions extends JsonOption {
  save?: boolean;
  profile?: string;
}

export async function importOwnServers(names: string[], options: ImportOptions): Promise<void> {
  const { env } = process;
  const config = loadConfig(env);
  const table = options.profile ? ['profiles', resolveProfile(config, options.profile).name] : ['sandbox'];
  const { servers: all, problems } = await findOwnServers(
    Object.values(agents),
    env,
    findProject(workingDirectory()).root,
  );
  for (const problem of problems) warn(problem);
  if (all.length === 0 && problems.length > 0)
    throw new SandmuxError('no MCP server was found', 'Mend that file, or write its servers as [mcp.NAME] by hand.');
  const { sources } = await ambientSources(env);
  const { servers, notes } = importServers(pick(all, names), [...config.mcp.keys()], (name) => lookUp(sources, name));

  if (!options.json) report(options, undefined, () => asToml(servers, table));
  for (const text of notes) note(text);
  const file = userSettingsFile(env);
  const prompter = options.json ? undefined : terminalPrompter();
  const question = `Write this to ${shortenHome(file, env)}?`;
  const saved = servers.length > 0 && (options.save ?? (await prompter?.confirm(question, [])) ?? false);
  if (saved) await save(file, servers, table);
  if (options.json) report(options, { servers, saved }, () => '');

  if (servers.length === 0) return note(`your agents' settings have no ${all.length > 0 ? 'further ' : ''}MCP server`);
  note(saved ? `saved ${servers.map(({ name }) => name).join(', ')}` : 'nothing was saved; --save does that');
  for (const { name, file: from, variables } of servers.filter((server) => server.variables.length > 0)) {
    const envFile = shortenHome(envFiles(env)[0], env);
    note(`${name} needs ${variables.join(', ')} in your shell or in ${envFile}; copy from ${from}`);
  }
}

function pick(all: FoundServer[], names: string[]): FoundServer[] {
  const wanted = names.map((name) => name.toLowerCase());
  const known = all.map(({ name }) => name);
  const unknown = wanted.find((name) => !known.some((other) => other.toLowerCase() === name));
  if (unknown) {
    const cure = known.length > 0 ? suggest(unknown, [...new Set(known)], 'servers') : 'They have none at all.';
    throw new UsageError(`your agents' settings have no MCP server ${unknown}`, cure);
  }
  return all.filter(({ name }) => wanted.length === 0 || wanted.includes(name.toLowerCase()));
}

function givenNames(servers: ImportedServer[]): string[] {
  return servers.filter(({ given }) => given).map(({ name }) => name);
}

function asToml(servers: ImportedServer[], table: string[]): string {
  const tables = servers.map(({ name, file, setting }) => [
    `[mcp.${name}]  # from ${file}`,
    ...Object.entries(setting).map(([key, value]) => `${key} = ${writeValue(value)}`),
  ]);
  const given = givenNames(servers);
  const list = given.length > 0 ? [[`[${formatPath(table)}]`, `mcp = ${writeValue(given)}`]] : [];
  return [...tables, ...list].map((lines) => lines.join('\n')).join('\n\n');
}

async function save(file: string, servers: ImportedServer[], table: string[]): Promise<void> {
  await rewrite(openStore(file), ({ text }) => {
    for (const { name, setting } of servers) {
      for (const [key, value] of Object.entries(setting))
        text = editDocument({ file, text }, ['mcp', name, key], value);
    }
    const path = [...table, 'mcp'];
    const present: unknown[] = [lookUpKey(parseToml({ file, text }), path).value ?? []].flat();
    const list = [...new Set([...present, ...givenNames(servers)])];
    return list.length > present.length ? editDocument({ file, text }, path, list) : text;
  });
}
