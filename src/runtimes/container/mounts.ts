import { lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Mount } from '../../base/mounts.ts';
import { contains } from '../../base/paths.ts';
import type { SandboxSpec } from '../runtime.ts';

/** The spec's mounts and hidden paths as plain bind mounts, one for each target, shallowest first. */
export function bindMounts(spec: SandboxSpec, empty: { file: string; dir: string }): Mount[] {
  const given = lastPerTarget([...spec.mounts.flatMap(writableSubmounts), ...spec.mounts]);
  const covers = spec.hidden.flatMap((target) => {
    const source = hostPath(target, given);
    const stat = source === undefined ? undefined : statSync(source, { throwIfNoEntry: false });
    return stat ? [{ source: stat.isDirectory() ? empty.dir : empty.file, target, writable: false }] : [];
  });
  return lastPerTarget([...given, ...covers]);
}

/** `--mount` is read as a line of CSV. It is the one form that takes a path with a comma or a colon. */
export function mountFlag({ source, target, writable }: Mount): string {
  const fields = [`source=${source}`, `target=${target}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  return `--mount=type=bind,${fields.join(',')}${writable ? '' : ',readonly'}`;
}

/** Makes the mount points that lie in another mount. Those that the engine made would not belong to the user. */
export function makeMountPoints(mounts: Mount[]): void {
  for (const mount of mounts) {
    const outer = mounts.findLast((other) => other !== mount && contains(other.target, mount.target));
    if (!outer?.writable) continue;
    const steps = relative(outer.target, mount.target).split('/');
    let path = outer.source;
    for (const [index, step] of steps.entries()) {
      path = join(path, step);
      const stat = lstatSync(path, { throwIfNoEntry: false });
      // A sandbox may have planted a link, which only the engine can follow safely.
      if (stat && !stat.isDirectory()) break;
      if (stat) continue;
      if (index < steps.length - 1 || statSync(mount.source).isDirectory()) mkdirSync(path, { recursive: true });
      else writeFileSync(path, '', { flag: 'wx' });
    }
  }
}

function lastPerTarget(mounts: Mount[]): Mount[] {
  const byTarget = new Map(mounts.map((mount) => [mount.target, mount]));
  return [...byTarget.values()].sort((a, b) => a.target.length - b.target.length);
}

function hostPath(target: string, mounts: Mount[]): string | undefined {
  const mount = mounts.findLast((candidate) => contains(candidate.target, target));
  return mount && join(mount.source, relative(mount.target, target));
}

/** An engine makes only the top of a bind mount read-only, so each file system below it gets a mount of its own. */
function writableSubmounts({ source, target, writable }: Mount): Mount[] {
  if (writable || process.platform !== 'linux') return [];
  const lines = readFileSync('/proc/self/mountinfo', 'utf8').matchAll(/^(?:\S+ ){4}(\S+) rw\b/gm);
  return [...lines]
    .map(([, path = '']) => path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))))
    .filter((path) => path !== source && contains(source, path))
    .map((path) => ({ source: path, target: join(target, relative(source, path)), writable: false }));
}
