import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Link } from '../../base/links.ts';
import type { Mount } from '../../base/mounts.ts';
import { contains } from '../../base/paths.ts';
import type { SandboxSpec } from '../runtime.ts';

const ISOLATION = [
  ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
  ...['--cap-drop', 'ALL', '--die-with-parent'],
];

const BASE = [
  ...['--proc', '/proc', '--dev', '/dev', '--dir', '/run'],
  ...['/tmp', '/dev/shm'].flatMap((dir) => ['--perms', '1777', '--tmpfs', dir]),
];

/** bubblewrap's options for the spec. The network is missing: the sandbox is started inside one that is ready. */
export function bwrapArguments(spec: SandboxSpec): string[] {
  const hiddenFolders = spec.hidden.filter((path) => isFolder(path, spec.mounts));
  const steps = [
    ...spec.mounts.map(({ source, target, writable }) => [writable ? '--bind' : '--ro-bind', source, target]),
    ...spec.hidden.map((path) => (hiddenFolders.includes(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path])),
    ...spec.links.filter((link) => !isInMount(link, spec)).map(({ path, to }) => ['--symlink', to, path]),
  ];
  const depth = (step: string[]): number => step.at(-1)?.split('/').length ?? 0;
  return [
    ...ISOLATION,
    ...BASE,
    ...steps.sort((a, b) => depth(a) - depth(b)).flat(),
    ...[...hiddenFolders, '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', spec.dir, '--clearenv'],
    ...Object.entries(spec.env).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}

/** A link in the lasting home may be there already, or be something else by now, so it is made from inside. */
export function isInMount(link: Link, spec: SandboxSpec): boolean {
  return spec.mounts.some(({ target }) => contains(target, link.path));
}

function isFolder(path: string, mounts: Mount[]): boolean {
  const around = mounts
    .filter(({ target }) => contains(target, path))
    .sort((a, b) => a.target.length - b.target.length);
  const { source = '/', target = '/' } = around.at(-1) ?? {};
  return statSync(join(source, path.slice(target.length)), { throwIfNoEntry: false })?.isDirectory() ?? true;
}
