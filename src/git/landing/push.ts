import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { array, object, string } from 'zod/mini';
import { type Env, pickEnv } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { contains, expandHome, realPath } from '../../base/paths.ts';
import { pathDirs } from '../../base/programs.ts';
import { writablePlaces } from '../../base/writable-places.ts';
import { isAncestor } from '../checkpoints/history.ts';
import { type Store, storeNote, withGitFolder } from '../checkpoints/store.ts';
import { lfsStorage } from '../core/filters.ts';
import { usesLfs } from '../core/git-folders.ts';
import { resolveCommit } from '../core/head.ts';
import { type ConfigPair, Git, type Setting } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import type { Worktree } from '../core/worktree.ts';
import { addressOf, type Route, withoutPassword } from './remote.ts';

// A push is made from a git folder of sandmux's own, which borrows the repository's objects. So it has the user's
// credential helpers and ssh, and none of the hooks or settings that a sandbox could have written.

interface Push {
  worktree: Worktree;
  route: Route;
  tip: string;
  /** Whether git and ssh may ask for a password on this terminal. */
  mayAsk: boolean;
}

export interface Pushed {
  /** The address for a pull request, where the server has named one. */
  offeredUrl?: string;
  warnings: string[];
}

const TRANSPORT_SETTINGS =
  /^((credential|http|ssh|protocol|pack)\.|lfs\.(?!storage$)|core\.(sshcommand|askpass|gitproxy)$)/;
/** These name no program and no file, so they count from the repository's own configuration too. */
const INERT_SETTINGS =
  /^(credential\.(.*\.)?(username|usehttppath)|http\.(.*\.)?(extraheader|postbuffer|version)|lfs\.(push)?url)$/;
const TRANSPORT_VARIABLES = /^GIT_(SSH|ASKPASS|SSL_|PROXY_|HTTP_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

/** What sandmux last pushed, and the commits that it has found on the server's branch without having put them there. */
const pushNote = storeNote('push', () => object({ url: string(), commit: string(), others: array(string()) }));

/** Pushes the branch. It replaces only commits that it has pushed itself, as after a rebase. */
export function pushBranch(store: Store, push: Push, env: Env): Promise<Pushed> {
  const { worktree, route, tip } = push;
  return withGitFolder(store, async (gitDir) => {
    const git = transport(store, push, gitDir, env);
    const ref = `refs/heads/${worktree.branch}`;
    const run = (args: string[]): Promise<{ stdout: string; stderr: string }> => reach(store, git, route, args);
    const listed = (await run(['ls-remote', 'origin', ref, `refs/heads/${route.base}`])).stdout;
    const tips = new Map(listed.split('\n').map((line) => line.split('\t').reverse() as [string, string]));
    const theirs = tips.get(ref);
    const url = withoutPassword(route.source.url);
    const noted = pushNote.read(store.dir);
    const earlier = noted?.url === url ? noted : undefined;
    const others = [
      ...new Set([...(earlier?.others ?? []), ...(theirs && theirs !== earlier?.commit ? [theirs] : [])]),
    ];
    const isForward = !theirs || (await isAncestor(store.writer, theirs, tip));
    for (const commit of isForward ? [] : others) {
      if (!(await isAncestor(store.writer, commit, tip))) throw notOurs(worktree, route);
    }
    const remoteBase = tips.get(`refs/heads/${route.base}`);
    const knownBase = remoteBase && (await resolveCommit(store.repository, remoteBase));
    await git.text(['update-ref', ref, tip]);
    if (knownBase) await git.text(['update-ref', `refs/remotes/origin/${route.base}`, knownBase]);
    if (hasLfs(store)) {
      mkdirSync(join(gitDir, 'lfs'));
      symlinkSync(join(lfsStorage(store.repository), 'objects'), join(gitDir, 'lfs/objects'));
      // Git LFS would do this in its pre-push hook.
      await run(['lfs', 'push', 'origin', ref]);
    }
    const lease = isForward ? [] : [`--force-with-lease=${ref}:${theirs}`];
    const { stderr } = await run(['push', ...lease, 'origin', `${ref}:${ref}`]);
    pushNote.write(store.dir, { url, commit: tip, others });
    return {
      offeredUrl: /^remote:\s+(https?:\/\/\S*(?:pull|merge_request|compare)\S*)/m.exec(stderr)?.[1],
      warnings:
        knownBase && route.source.name === route.target.name ? await unpushed(store, worktree, knownBase, tip) : [],
    };
  });
}

/** The user's environment, for a program that runs on the host with their rights. It finds none that a sandbox wrote. */
export function trustedEnv(env: Env, places: string[]): Record<string, string> {
  const isPlanted = (dir: string): boolean =>
    /\/(node_modules|\.?venv)\//.test(dir) ||
    places.some((place) => contains(place, dir) || contains(place, realPath(dir)));
  const PATH = pathDirs(env).filter((dir) => !isPlanted(dir));
  const kept = pickEnv(env, (name) => !name.startsWith('GIT_') || TRANSPORT_VARIABLES.test(name));
  return { ...kept, PATH: PATH.join(':') || '/usr/bin:/bin' };
}

/** All that a sandbox has been able to write, and the checkout that takes in their work. */
export function untrustedPlaces({ path, origin }: Worktree, env: Env): string[] {
  return [path, origin, ...writablePlaces({ mounts: [] }, env)];
}

function transport({ repository }: Store, { worktree, route, mayAsk }: Push, gitDir: string, env: Env): Git {
  const places = untrustedPlaces(worktree, env);
  const own = trustedEnv(env, places);
  return Git.in(repository.checkout, own).with({
    cwd: gitDir,
    detached: !mayAsk,
    env: {
      ...own,
      ...{ GIT_DIR: gitDir, GIT_OBJECT_DIRECTORY: resolve(repository.commonDir, 'objects') },
      ...{ GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: mayAsk ? '1' : '0' },
      GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
    },
    config: [
      ...repository.settings.filter(isUsed).map(({ key, value }): ConfigPair => [key, value]),
      // Here and not in an argument, since it may hold a token.
      ['remote.origin.url', addressOf(route.source.url) ? route.source.url : localRemote(route, worktree, places, env)],
    ],
  });
}

/** A push to a folder runs that repository's hooks, on this machine. */
function localRemote({ source }: Route, { origin }: Worktree, places: string[], env: Env): string {
  const named = expandHome(source.url.replace(/^file:\/\//, ''), env);
  const path = realPath(resolve(origin, named));
  const isFolder = !/^[\w+.-]+:/.test(named) && entryAt(path)?.isDirectory();
  if (isFolder && !places.some((place) => contains(place, path))) return pathToFileURL(path).href;
  throw new SandmuxError(
    `sandmux does not push to ${withoutPassword(source.url)}, which is neither a server nor a folder that no sandbox can write`,
    `Give the remote ${source.name} an https or ssh address, or push with git.`,
  );
}

function isUsed({ key, scope }: Setting): boolean {
  return INERT_SETTINGS.test(key) || (TRANSPORT_SETTINGS.test(key) && ['system', 'global'].includes(scope));
}

function hasLfs({ repository }: Store): boolean {
  const isSetUp = repository.settings.some(({ key }) => key.startsWith('filter.lfs.'));
  return isSetUp && usesLfs(repository.checkout, repository.commonDir);
}

async function reach(
  store: Store,
  git: Git,
  route: Route,
  args: string[],
): Promise<{ stdout: string; stderr: string }> {
  const { code, stdout, stderr } = await git.run(args, { accept: [0, 1, 2, 128] });
  if (code === 0) return { stdout: stdout.toString(), stderr };
  const ignored = store.repository.settings
    .filter((setting) => /^(credential|http|core\.(sshcommand|askpass))/.test(setting.key) && !isUsed(setting))
    .map(({ key }) => key);
  const hint =
    `${[...new Set(ignored)].join(', ')} in the repository's own configuration was not used, since a sandbox could have ` +
    'written it. Put it in ~/.gitconfig, under includeIf for one project.';
  throw new SandmuxError(
    `the push to ${withoutPassword(route.source.url)} failed`,
    withoutPassword([stderr.trim(), ...(ignored.length > 0 ? [hint] : [])].join('\n')),
  );
}

function notOurs({ branch, path }: Worktree, { source }: Route): SandmuxError {
  return new SandmuxError(
    `${branch} on ${source.name} has commits that the session lacks, and that sandmux did not push`,
    `Nothing was pushed. To take them in, run \`git pull --no-rebase ${source.name} ${branch}\` in ${path}.`,
  );
}

/** The user's own commits on the base go along with the branch. */
async function unpushed(
  { repository: { git } }: Store,
  { base }: Worktree,
  remoteBase: string,
  tip: string,
): Promise<string[]> {
  const fork = await git.ask(['merge-base', tip, `refs/heads/${base}`]);
  const count = fork ? Number(await git.text(['rev-list', '--count', fork, `^${remoteBase}`, '--'])) : 0;
  const commits = count === 1 ? 'a commit' : `${count} commits`;
  return count > 0 ? [`the branch also holds ${commits} of ${base} that you have not pushed. Push ${base} too.`] : [];
}
