import { closeSync, type Dirent, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { realPath } from '../../base/paths.ts';
import { isNeededWhole } from '../../tools/installations.ts';
import type { Exposure } from './exposure.ts';

/**
 * What programs in a `bin` or `shims` folder need from beside it. The whole parent is not shown, because such folders as
 * `~/.cargo` keep tokens there.
 */
const PREFIX_PARTS = new Set([
  ...['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'conf', 'ssl', 'pyvenv.cfg'],
  ...['versions', 'version', 'installs', 'plugins', 'tools', 'pyenv.d', 'rbenv.d', 'nodenv.d'],
]);

/** Shows a folder on PATH, with the installations that its programs belong to. */
export function exposePathDir(exposure: Exposure, dir: string, isSystem: (path: string) => boolean): void {
  const real = realPath(dir);
  // The system's big folders link only within the system; `/usr/local` is where people link their own tools.
  if (isSystem(real) && !real.startsWith('/usr/local/')) return void exposure.add(dir);
  const entries = entriesOf(real);
  // A folder of some other project may have been swapped for a link to one that holds secrets and no programs.
  if (real !== dir && !entries.some(({ name }) => isProgram(join(real, name)))) return;
  if (!exposure.add(dir) || exposure.isWritable(real)) return;
  if (!isSystem(real)) exposeAround(exposure, real);
  const folders = new Set<string>();
  for (const entry of entries.filter((candidate) => candidate.isSymbolicLink())) {
    const link = join(real, entry.name);
    const program = isProgram(link) ? exposure.add(link) : undefined;
    if (program && !isSystem(program)) folders.add(dirname(program));
  }
  for (const folder of folders) exposeAround(exposure, folder);
}

/** Shows the command that is to start, wherever it is installed, with its package and its interpreter. */
export function exposeCommand(exposure: Exposure, command: string): void {
  if (exposure.isWritable(realPath(command))) return;
  const real = exposure.add(command);
  if (!real || isSystemFile(real)) return;
  exposeAround(exposure, dirname(real));
  const installation =
    real === command ? undefined : (packageAround(exposure, dirname(real)) ?? ownFolder(exposure, real));
  if (installation) exposure.add(installation);
  const interpreter = interpreterOf(real);
  const realInterpreter = interpreter && isProgram(interpreter) && exposure.add(interpreter);
  if (realInterpreter && !isSystemFile(realInterpreter)) exposeAround(exposure, dirname(realInterpreter));
}

/** Shows the Node that runs sandmux's own helpers, also where it lies in the workspace. */
export function exposeOwnNode(exposure: Exposure): void {
  const node = exposure.add(process.execPath);
  if (node && !isSystemFile(node)) exposeAround(exposure, dirname(node));
}

function exposeAround(exposure: Exposure, dir: string): void {
  if (exposure.isWritable(dir)) return;
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(dir)?.[0];
  if (packages) return void exposure.add(packages);
  const prefix = dirname(dir);
  if (!['bin', 'sbin', 'shims'].includes(basename(dir)) || exposure.isTooWide(prefix)) return;
  if (isNeededWhole(prefix)) return void exposure.add(prefix);
  // `~/.local/share` holds every application's data.
  const isPart = (name: string): boolean =>
    basename(prefix) === '.local' ? name.startsWith('lib') : PREFIX_PARTS.has(name);
  for (const entry of entriesOf(prefix).filter(({ name }) => isPart(name))) {
    const path = join(prefix, entry.name);
    // Another project's sandbox may write here, so a link counts only if it stays inside, as `lib64` does.
    if (!entry.isSymbolicLink() || dirname(realPath(path)) === prefix) exposure.add(path);
  }
}

function packageAround(exposure: Exposure, dir: string): string | undefined {
  if (exposure.isTooWide(dir)) return undefined;
  return existsSync(join(dir, 'package.json')) ? dir : packageAround(exposure, dirname(dir));
}

/** The folder of a linked program, unless that is one like `~/Downloads`, which holds other things too. */
function ownFolder(exposure: Exposure, file: string): string | undefined {
  return exposure.isTooWide(dirname(dirname(file))) ? undefined : dirname(file);
}

function interpreterOf(script: string): string | undefined {
  const start = Buffer.alloc(256);
  try {
    const file = openSync(script, 'r');
    readSync(file, start);
    closeSync(file);
  } catch {
    return undefined;
  }
  return /^#!\s*(\/[^\s\0]+)/.exec(start.toString())?.[1];
}

function isSystemFile(path: string): boolean {
  return /^\/(usr|bin|sbin)\//.test(path);
}

function isProgram(path: string): boolean {
  try {
    const stat = statSync(path);
    return stat.isFile() && (stat.mode & 0o111) !== 0;
  } catch {
    return false;
  }
}

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}
