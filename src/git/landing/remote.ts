import { SandmuxError } from '../../base/errors.ts';
import { settingOf } from '../core/open-repository.ts';
import type { OpenRepository } from '../core/run.ts';
import type { Worktree } from '../core/worktree.ts';

export interface Remote {
  name: string;
  /** With `insteadOf` applied. It may hold a password. */
  url: string;
}

/** Where a branch is pushed, and where it is to be merged. With a fork these are two repositories. */
export interface Route {
  source: Remote;
  target: Remote;
  /** The base, by its name in the target. */
  base: string;
}

/** A repository on a server. */
export interface Address {
  host: string;
  /** Such as `me/shop`. */
  path: string;
  /** Where its pages are, if the URL says so. Over ssh the host may be an alias. */
  origin?: string;
}

/** Chooses as `git push` would, and then as `gh repo set-default` has been told. */
export async function findRoute(repository: OpenRepository, { branch, base }: Worktree): Promise<Route> {
  const { settings, git } = repository;
  const names = [...new Set(settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))];
  const first = (...keys: string[]): string | undefined =>
    keys.map((key) => settingOf(repository, key)).find((name) => name && names.includes(name));
  const usual = names.length === 1 ? names[0] : names.find((name) => name === 'origin');
  const pushed = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`];
  const source = first(...pushed, `branch.${base}.pushremote`, `branch.${base}.remote`) ?? usual;
  if (!source) {
    throw names.length === 0
      ? new SandmuxError('the repository has no remote to push to', 'Add one with `git remote add origin URL`.')
      : new SandmuxError(
          `it is not clear which remote to push to: ${names.join(' or ')}`,
          'Choose with `git config remote.pushDefault NAME`.',
        );
  }
  const chosen = names.find((name) =>
    ['gh', 'glab'].some((program) => settingOf(repository, `remote.${name}.${program}-resolved`) === 'base'),
  );
  const tracked = first(`branch.${base}.remote`);
  const target = chosen ?? tracked ?? source;
  const upstream = tracked && settingOf(repository, `branch.${base}.merge`)?.replace(/^refs\/heads\//, '');
  return {
    source: { name: source, url: await git.text(['remote', 'get-url', '--push', '--', source]) },
    target: { name: target, url: await git.text(['remote', 'get-url', '--', target]) },
    base: upstream || base,
  };
}

/** Nothing for a folder on this machine. */
export function addressOf(url: string): Address | undefined {
  const short = /^(?:[^@/]+@)?(\w[\w.-]*):(?!\/\/)(.+)/.exec(url);
  const full = short ? `ssh://${short[1]}/${short[2]}` : url;
  if (!/^(https?|ssh|git|git\+ssh):\/\/[^-]/i.test(full) || !URL.canParse(full)) return undefined;
  const { hostname, pathname, protocol, origin } = new URL(full);
  const path = pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  return { host: hostname.toLowerCase(), path, origin: protocol.startsWith('http') ? origin : undefined };
}

/** For messages and notes. */
export function withoutPassword(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/]*@/gi, '$1');
}
