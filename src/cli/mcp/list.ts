import { splitAssignment } from '../../base/env.ts';
import { inspectConfig } from '../../config/load.ts';
import { serverProblem, splitHeader } from '../../config/mcp.ts';
import { listProfiles, resolveProfile } from '../../config/profiles.ts';
import { hideInArguments } from '../../home/mcp/hide.ts';
import { type JsonOption, note, report, warn } from '../output.ts';
import { formatTable } from '../table.ts';
import { workingDirectory } from '../working-directory.ts';

/** Of variables and headers only the names are shown, and of the rest nothing that looks like a secret. */
export function listServers(options: JsonOption): void {
  const { config, untrusted } = inspectConfig(process.env, workingDirectory());
  if (untrusted) warn(`${untrusted.file} is left out until it is trusted: sandmux trust`);
  const given = listProfiles(config).map(({ name }) => ({ name, servers: resolveProfile(config, name).settings.mcp }));
  const masked = (words: string[]): string[] => hideInArguments(words, () => '********');
  const servers = [...config.mcp].map(([name, server]) => {
    const problem = serverProblem(server);
    if (problem) warn(`[mcp.${name}] ${problem}`);
    const isNamed = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
    return {
      name,
      place: server.url ? 'url' : server.on_host ? 'host' : 'sandbox',
      command: server.command ? masked([server.command, ...(server.args ?? [])]) : null,
      url: server.url ? masked([server.url]).join() : null,
      env: (server.env ?? []).map((entry) => splitAssignment(entry)[0]),
      headers: (server.headers ?? []).map((entry) => splitHeader(entry)[0]),
      profiles: given.filter((profile) => profile.servers.some(isNamed)).map((profile) => profile.name),
      file: config.layers.findLast((layer) => layer.mcp.has(name))?.file,
    };
  });
  if (servers.length === 0 && !options.json)
    return note("the settings have no MCP server; `sandmux mcp import` reads them from your agents' own");
  const rows = servers.map(({ name, place, profiles, command, url }) => [
    name,
    place,
    profiles.length === given.length ? 'all' : profiles.join(', ') || 'none',
    url ?? command?.join(' ').replace(/\s+/g, ' ') ?? '',
  ]);
  report(options, servers, () => formatTable([['NAME', 'PLACE', 'PROFILES', 'SERVER'], ...rows]));
}
