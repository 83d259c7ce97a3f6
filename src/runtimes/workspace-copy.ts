import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { dataDir, realPath } from '../base/paths.ts';
import { findHostProgram } from '../base/programs.ts';

/** Where a session's throwaway workspace is while it runs. It is on the disk, since a project may not fit in RAM. */
export function copyOfWorkspace(env: Env, id: string): string {
  return join(realPath(dataDir(env)), 'throwaway', id);
}

/**
 * Copies all but the repository, which is mounted. It is done by tar, which unlike cp follows no link that another
 * session puts in a folder's place meanwhile. What the user cannot read is left out.
 */
export async function makeWorkspaceCopy(dir: string, copy: string, env: Env): Promise<void> {
  const { run } = await import('../base/run.ts');
  const tar = findHostProgram('tar', env, [dir]);
  if (!tar)
    throw new SandmuxError('a throwaway workspace needs tar, which is not installed', 'Install the package tar.');
  await removeWorkspaceCopy(copy);
  mkdirSync(copy, { recursive: true, mode: 0o700 });
  const options = { env: {}, buffer: { stdout: false } };
  const lenient = process.platform === 'linux' ? ['--ignore-failed-read', '--sparse', '--format=posix'] : [];
  const reader = run(tar, ['-C', dir, '--exclude=./.git/*', ...lenient, '-cf', '-', '.'], options);
  const written = await reader.pipe(
    run(tar, ['-C', copy, '--no-same-owner', '-xpf', '-'], { ...options, stdin: 'pipe' }),
  );
  const read = await reader;
  // The reader ends with 1 if a file changed while it was read.
  if (!written.failed && (read.exitCode ?? 2) <= 1) return;
  const reason = (written.stderr || read.stderr).split('\n')[0];
  throw new SandmuxError(
    `${dir} could not be copied to ${copy}: ${reason}`,
    'Make room there, or use workspace = "read-only".',
  );
}

/** A sandbox may have left folders that their owner cannot write, as Go's module cache is. Neither step follows links. */
export async function removeWorkspaceCopy(copy: string): Promise<void> {
  if (!existsSync(copy)) return;
  const { run } = await import('../base/run.ts');
  const { failed, stderr } = await run(
    '/bin/sh',
    ['-c', 'rm -rf "$0" 2>/dev/null || { chmod -R u+rwx "$0"; rm -rf "$0"; }', copy],
    {
      env: { PATH: '/usr/bin:/bin' },
    },
  );
  if (failed) throw new SandmuxError(`${copy} could not be removed: ${stderr}`);
}
