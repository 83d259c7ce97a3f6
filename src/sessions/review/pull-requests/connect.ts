import type { Env } from '../../../base/env.ts';
import { SandmuxError } from '../../../base/errors.ts';
import { findHostProgram } from '../../../base/programs.ts';
import { run } from '../../../base/run.ts';
import { parseJson } from '../../../base/stored.ts';
import type { Worktree } from '../../../git/core/worktree.ts';
import { trustedEnv, untrustedPlaces } from '../../../git/landing/push.ts';
import { addressOf, type Route } from '../../../git/landing/remote.ts';
import type { Api, Forge, Proposal } from './forge.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';

export const FORGES = { github, gitlab };
export type ForgeName = keyof typeof FORGES;

/** A server of a known kind, with what is proposed there. */
export interface Server {
  forge: ForgeName;
  proposal: Proposal;
  /** Where its pages are. */
  origin: string;
  /** Whether the user's program knows the host. One that it does not know must not get their token. */
  isKnown: boolean;
}

type Program = (args: string[], input?: string) => Promise<{ failed: boolean; stdout: string; stderr: string }>;

const PAGE_SIZE = 100;
const MOST_PAGES = 10;
const TIME_LIMIT_MS = 60_000;

/** Tells GitHub from GitLab: by the public hosts, then by where the user has signed in, and last by the host's name. */
export async function findServer(route: Route, worktree: Worktree, env: Env): Promise<Server | undefined> {
  const [source, target] = [route.source, route.target].map(({ url }) => addressOf(url));
  if (!source || !target || ![source, target].every(({ path }) => /^[\w.-]+(\/[\w.-]+)+$/.test(path))) return undefined;
  const hosts = target.origin ? [target.host] : [target.host, await sshHostOf(target.host, worktree, env)];
  const candidates = [...new Set(hosts)].flatMap((host) =>
    (Object.keys(FORGES) as ForgeName[]).map((forge) => ({
      forge,
      proposal: { host, source: source.path, target: target.path, branch: worktree.branch, base: route.base },
      origin: target.origin ?? `https://${host}`,
    })),
  );
  const usual = candidates.find(({ forge, proposal }) => namesHost(FORGES[forge], proposal.host, env));
  if (usual) return { ...usual, isKnown: true };
  for (const server of candidates) {
    const { program, quietEnv } = FORGES[server.forge];
    const user = await hostProgram(
      program,
      worktree,
      env,
      quietEnv,
    )?.(['config', 'get', 'user', '--host', server.proposal.host]);
    if (user?.stdout.trim() && !user.failed) return { ...server, isKnown: true };
  }
  const guessed = candidates.findLast(({ forge, proposal }) => proposal.host.includes(forge));
  return guessed && { ...guessed, isKnown: false };
}

/** Nothing if the forge's program is not installed. */
export function connect(forge: Forge, host: string, worktree: Worktree, env: Env): Api | undefined {
  const program = hostProgram(forge.program, worktree, env, forge.quietEnv);
  if (!program) return undefined;
  const text = async (path: string, send?: { method: string; body: object }): Promise<string> => {
    const sending = send ? ['--method', send.method, '--header', 'Content-Type: application/json', '--input', '-'] : [];
    const result = await program(['api', '--hostname', host, ...sending, path], send && JSON.stringify(send.body));
    if (!result.failed) return result.stdout;
    // Only the answer's body says which field was wrong.
    const { errors } = (parseJson(result.stdout) ?? {}) as { errors?: unknown };
    const details = Array.isArray(errors) ? errors.map((error) => error?.message ?? JSON.stringify(error)) : [];
    const said = [result.stderr.trim() || 'It gave no answer.', ...details].join('\n');
    throw new SandmuxError(`${forge.program} failed on ${host}`, said);
  };
  const json = async <T>(path: string, send?: { method: string; body: object }): Promise<T> => {
    const value = parseJson(await text(path, send));
    if (typeof value === 'object' && value) return value as T;
    throw new SandmuxError(`${host} did not answer in JSON`, `Try \`${forge.program} auth status\`.`);
  };
  const list = async <T>(path: string, field?: string): Promise<T[]> => {
    const items: T[] = [];
    for (let page = 1; page <= MOST_PAGES && items.length === (page - 1) * PAGE_SIZE; page++) {
      const value = await json<unknown>(`${path}${path.includes('?') ? '&' : '?'}per_page=${PAGE_SIZE}&page=${page}`);
      items.push(...((field ? (value as Record<string, T[]>)[field] : (value as T[])) ?? []));
    }
    return items;
  };
  return { text, json, list };
}

/** It runs in `/`, so it finds no repository whose settings it could obey. */
function hostProgram(name: string, worktree: Worktree, env: Env, further: Env = {}): Program | undefined {
  const places = untrustedPlaces(worktree, env);
  const own = { ...trustedEnv(env, places), ...further, NO_COLOR: '1', CLICOLOR_FORCE: '0' };
  const file = findHostProgram(name, own, places);
  return file ? (args, input = '') => run(file, args, { env: own, input, timeout: TIME_LIMIT_MS }) : undefined;
}

function namesHost({ host: usual, hostVariables }: Forge, host: string, env: Env): boolean {
  return host === usual || hostVariables.some((name) => env[name]?.replace(/^https?:\/\/|\/$/g, '') === host);
}

/** People with two accounts give the host an alias. Both public servers have a second name for ssh on port 443. */
async function sshHostOf(alias: string, worktree: Worktree, env: Env): Promise<string> {
  const settings = await hostProgram('ssh', worktree, env)?.(['-G', '--', alias]);
  const host = /^hostname (\S+)/m.exec(settings?.stdout ?? '')?.[1] ?? alias;
  return host.replace(/^(?:ssh|altssh)\.(?=(?:github|gitlab)\.com$)/, '');
}
