import { once } from 'node:events';
import { createWriteStream, existsSync, mkdirSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { SandmuxError } from '../../../base/errors.ts';
import { contains } from '../../../base/paths.ts';
import { spawn } from '../../../base/spawn.ts';
import { printable } from '../../../base/text.ts';
import { SCRIPT_DIR } from '../../../guest/container/protocol.ts';
import type { Plan } from '../../../pipeline/plan.ts';
import { sleepDir } from '../../../records/holder.ts';
import type { HostCommand } from '../../../runtimes/runtime.ts';
import type { Supervised } from '../../core/feature.ts';

// A sandbox's RAM disks end with it, so their files wait in an archive. That stays in RAM, since they may hold secrets.
// Only a pod, which has no RAM meanwhile, puts it on a disk.
// Both runs of tar are inside the sandbox, where a planted link leads nowhere new.

const KEPT = ['/tmp', '/var/tmp', '/dev/shm'];
const ARCHIVE = 'files.tar';
const FOLDER_INSIDE = '/run/sandmux-kept';
/** The run folders of all other sessions are on the same file system. */
const SHARE_OF_FREE_ROOM = 0.25;
const TIME_LIMIT_MS = 60_000;
/** What is there already leads to a mount, and may belong to the engine. */
const UNPACK = `tar -C / --no-same-owner --skip-old-files -xpf ${FOLDER_INSIDE}/${ARCHIVE} && exec "$@"`;

export function packedDir(runDir: string): string {
  return join(sleepDir(runDir), 'packed');
}

export function archiveOf(runDir: string): string {
  return join(packedDir(runDir), ARCHIVE);
}

/** Makes the archive while the sandbox still runs, so that a failure loses nothing. Empty disks need none. */
export async function packRamDisks(session: Supervised): Promise<void> {
  const { plan, sandbox } = session;
  const claim = plan.runtime === 'pod' ? await import('./claim-archive.ts') : undefined;
  claim?.dropDraft(session);
  const disks = sandbox?.contents()?.ramDisks.filter(({ path }) => KEPT.includes(path));
  if (!sandbox || !disks?.every(({ names }) => names)) throw new SandmuxError('it cannot be read');
  const mounted = [...plan.mounts.map(({ target }) => target), ...plan.hidden, ...plan.links.map(({ path }) => path)];
  const leftOut = [...mounted, SCRIPT_DIR].filter((path) => KEPT.some((disk) => contains(disk, path)));
  const entries = disks.flatMap(({ path, names = [] }) => names.map((name) => join(path, name)));
  const wanted = entries.filter((path) => !leftOut.includes(path)).map((path) => path.slice(1));
  if (wanted.length === 0) return;
  if (claim) await refuseSecrets(plan, wanted);

  const { bavail, bsize } = statfsSync(plan.runDir);
  const room = bavail * bsize * SHARE_OF_FREE_ROOM;
  if (disks.reduce((sum, { bytes }) => sum + bytes, 0) > room) throw tooLarge(room);
  const excluded = ['--anchored', '--no-wildcards', ...leftOut.map((path) => `--exclude=${path.slice(1)}`)];
  const tar = ['tar', '-C', '/', '--sparse', '--format=posix', ...excluded, '-cf', '-', '--null', '-T', '-'];
  mkdirSync(packedDir(plan.runDir), { recursive: true, mode: 0o700 });
  await saveOutput(sandbox.enter(tar, false), wanted.join('\0'), archiveOf(plan.runDir), room);
  await claim?.draftOnClaim(session, archiveOf(plan.runDir));
}

/** The agent may have put a key in any file, in any form. */
async function refuseSecrets(plan: Plan, paths: string[]): Promise<void> {
  const secret = (await import('../../../pipeline/keys/real-secrets.ts')).realSecretIn(plan);
  if (!secret) return;
  const names = paths.slice(0, 3).map((path) => printable(`/${path}`));
  throw new SandmuxError(`the agent has ${secret}, so ${names.join(', ')} must not go to the cluster's disk`);
}

/** Has the archive unpacked before the command starts. */
export function withRamDisks(plan: Plan): Plan {
  const source = packedDir(plan.runDir);
  if (!existsSync(source)) return plan;
  const wrapper = ['/bin/sh', '-c', UNPACK, 'sh'];
  const mounts = [...plan.mounts, { source, target: FOLDER_INSIDE, writable: false }];
  return { ...plan, mounts, argv: [...wrapper, ...plan.argv], ownArgsAt: plan.ownArgsAt + wrapper.length };
}

async function saveOutput(
  { file, args, env, cwd }: HostCommand,
  input: string,
  to: string,
  room: number,
): Promise<void> {
  const child = spawn(file, args, { env, cwd, detached: true, timeout: TIME_LIMIT_MS, killSignal: 'SIGKILL' });
  let errors = '';
  child.stderr.on('data', (data: Buffer) => (errors = (errors + data.toString()).slice(0, 4000)));
  child.stdin.on('error', () => undefined).end(input);
  async function* bounded(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let total = 0;
    for await (const chunk of chunks) {
      if ((total += chunk.length) > room) throw tooLarge(room);
      yield chunk;
    }
  }
  const saved = pipeline(child.stdout, bounded, createWriteStream(to, { mode: 0o600 }));
  const [[code]] = await Promise.all([once(child, 'close'), saved]);
  const complaint = errors.split('\n').find((line) => line && !line.endsWith('socket ignored'));
  if (code !== 0) throw new SandmuxError(printable(complaint ?? 'tar did not finish'));
}

function tooLarge(room: number): SandmuxError {
  return new SandmuxError(`it holds more than ${Math.floor(room / 2 ** 20)} MB`);
}
