import { SandmuxError } from '../../base/errors.ts';
import { listSessions } from '../../records/list.ts';
import { callSite } from '../../sites/client.ts';
import { REACH } from '../../sites/link/requests.ts';
import { findSite, howToAddSite, siteEntries } from '../../sites/table.ts';
import { type JsonOption, note, report } from '../output.ts';
import { formatTable } from '../table.ts';

const env = process.env;
const PATIENCE_MS = 8000;

export async function listSites(only: string | undefined, options: JsonOption): Promise<void> {
  const entries = only === undefined ? siteEntries(env) : [findSite(env, only)];
  if (entries.length === 0 && !options.json) {
    return note(`there are no sites. ${howToAddSite()}`);
  }
  const problems = await Promise.all(entries.map(({ name }) => problemOf(name)));
  const { sessions } = listSessions(env);
  const sites = entries.map(({ name, setting: { ssh = null, kubernetes = null, namespace = null } }, index) => ({
    ...{ name, ssh, kubernetes, namespace },
    running: sessions.filter(({ site, running }) => site === name && running).length,
    reachable: problems[index] === undefined,
    problem: problems[index] ?? null,
  }));
  const rows = sites.map(({ name, ssh, kubernetes, namespace, running, problem }) => [
    name,
    ssh ? `ssh ${ssh}` : `kubernetes ${[kubernetes, namespace].filter(Boolean).join('/')}`,
    String(running),
    problem?.replace(`${name} is `, '') ?? 'reachable',
  ]);
  report(options, sites, () => formatTable([['NAME', 'WHERE', 'RUNNING', 'STATE'], ...rows]));
}

function problemOf(site: string): Promise<string | undefined> {
  return callSite(env, { site }, REACH, null, { signal: AbortSignal.timeout(PATIENCE_MS) }).then(
    () => undefined,
    (error: unknown) => (error instanceof SandmuxError ? error.message : `${site} is unreachable: it does not answer`),
  );
}
