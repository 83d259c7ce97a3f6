import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../base/env.ts';
import type { Mount } from '../base/mounts.ts';
import { configDir, contains, dataDir, packageRoot, realPath, runtimeDir, stateDir, userHome } from '../base/paths.ts';
import { worktreeFolders } from '../git/worktrees/place.ts';
import type { Plan } from './plan.ts';

/** What no sandbox may see: sandmux's settings, keys and state, and the sockets of tmux and the container engines. */
export function privatePlaces(env: Env): string[] {
  const own = [configDir(env), stateDir(env), dataDir(env), runtimeDir(env), ...worktreeFolders(env)];
  const others = [
    // Either of the first two may be a link into a repository of dotfiles.
    join(configDir(env), 'sandbox.toml'),
    join(configDir(env), '.env'),
    join(userHome(env), '.iteron/.env'),
    join(env.TMUX_TMPDIR || '/tmp', `tmux-${process.getuid?.()}`),
    env.TMUX?.split(',')[0],
    ...[env.DOCKER_HOST, env.CONTAINER_HOST].map((host) => /^unix:\/\/(.+)/.exec(host ?? '')?.[1]),
    ...['/run', env.XDG_RUNTIME_DIR].flatMap((dir) => (dir ? [join(dir, 'docker.sock'), join(dir, 'podman')] : [])),
    '/run/containerd',
  ].filter((path): path is string => path !== undefined && existsSync(path));
  const places = [...new Set([...own, ...others].map(realPath))];
  return places.filter((place) => !places.some((other) => other !== place && contains(other, place)));
}

/** Where a mount happens to hold sandmux's own things, hides those that are private and keeps its code read-only. */
export function guardOwnPlaces(plan: Plan, env: Env): Plan {
  const hidden = [...privatePlaces(env), ...(plan.worktreeDir ? [plan.worktreeDir] : [])]
    .flatMap((place) => pathsInSandbox(place, plan.mounts))
    // One that is not there yet needs covering only where the sandbox could make it.
    .filter(({ source, within }) => within.writable || existsSync(source));
  const code = ownCode()
    .flatMap((path) => pathsInSandbox(path, plan.mounts))
    .filter(({ source, within }) => within.writable && existsSync(source));
  const readOnly = code.map(({ source, target }) => ({ source, target, writable: false }));
  // A folder on PATH is read-only inside a workspace too.
  const nested = plan.mounts
    .filter(({ source, writable }) => !writable && existsSync(source))
    .flatMap(({ source, target }) => pathsInSandbox(source, plan.mounts).filter((seen) => seen.target === target));
  const pins = [...hidden, ...code, ...nested].flatMap((seen) => pinsAbove(seen, plan.mounts));
  const taken = new Set([...plan.mounts, ...readOnly].map(({ target }) => target));
  const newPins = [...new Map(pins.map((pin) => [pin.target, pin])).values()].filter(
    ({ target }) => !taken.has(target),
  );
  return {
    ...plan,
    mounts: [...plan.mounts, ...newPins, ...readOnly],
    missingFolders: [
      ...(plan.missingFolders ?? []),
      ...hidden.map(({ source }) => source).filter((source) => !existsSync(source)),
    ],
    hidden: [...new Set([...plan.hidden, ...hidden.map(({ target }) => target)])],
  };
}

interface PathInSandbox {
  source: string;
  target: string;
  within: Mount;
}

/** Where a host path shows inside, through the mounts of folders above it. */
function pathsInSandbox(source: string, mounts: Mount[]): PathInSandbox[] {
  return mounts
    .filter((mount) => mount.source !== source && contains(mount.source, source))
    .map((within) => ({ source, within, target: join(within.target, source.slice(within.source.length)) }));
}

/** A mount point cannot be renamed, but a plain folder above it can, so each of those becomes a mount point too. */
function pinsAbove({ source, target, within }: PathInSandbox, mounts: Mount[]): Mount[] {
  const above = { source: dirname(source), target: dirname(target), within };
  if (!within.writable || above.source === within.source) return [];
  const isReadOnly = mounts.some(
    (mount) => !mount.writable && contains(within.target, mount.target) && contains(mount.target, above.target),
  );
  const pin = isReadOnly ? [] : [{ source: above.source, target: above.target, writable: true }];
  return [...pin, ...pinsAbove(above, mounts)];
}

function ownCode(): string[] {
  const root = realPath(packageRoot);
  const beside = root.includes('/node_modules/') ? ['../blessed', '../node-pty'] : [];
  const parts = ['dist', 'node_modules', 'package.json', 'sandbox.toml', ...beside];
  return [...parts.map((part) => realPath(join(root, part))), process.execPath];
}
