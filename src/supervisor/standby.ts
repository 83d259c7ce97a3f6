import { existsSync } from 'node:fs';
import { isAlive } from '../base/process-identity.ts';
import { watchPath } from '../base/watch-path.ts';
import { dropEarlyHelperUnlessFor, startHelperEarly } from '../runtimes/bwrap/helper.ts';
import { claimAbandonedRunDir, handoverFile, ownerOf, releaseRunDir } from '../runtimes/run-dirs.ts';
import { readHandover } from './core/handover.ts';

/** No event tells of the launcher's death. */
const LOOK_EVERY_MS = 100;

/** What every supervisor loads. */
const FOR_ALL = [
  () => import('../runtimes/bwrap/index.ts'),
  () => import('./core/lifecycle.ts'),
  () => import('./features/common.ts'),
  () => import('./features/checkpoints/feature.ts'),
  () => import('./features/interaction/feature.ts'),
  () => import('./terminal/on-terminal.ts'),
];

/** Any other command would only pay for these with memory. */
const FOR_AGENTS = [
  () => import('./features/home/ram.ts'),
  () => import('./features/usage/tally.ts'),
  () => import('./features/broker/start.ts'),
];

/** Each takes 5 to 60 ms the first time that a process does it. They are done only while the plan is not there yet. */
const REHEARSALS = [
  async () => new (await import('../network/broker/certificates.ts')).Authority([]),
  async () => new (await import('./features/interaction/screen.ts')).Screen(1, 1),
  async () => process.getBuiltinModule('node:tls').createSecureContext({ ca: [] }),
  async () => process.getBuiltinModule('node:http'),
];

/**
 * Does what needs no plan, and resolves once the launcher has left the handover in the run folder. If the launcher dies or
 * gives the folder up first, this process ends, and takes its window and the folder with it.
 */
export async function standBy(runDir: string, expectsAgent: boolean): Promise<void> {
  const launcher = ownerOf(runDir)?.pid;
  // With the system's own bubblewrap: the caller's PATH and workspace are not known yet.
  startHelperEarly({}, []);
  for (const load of [...FOR_ALL, ...(expectsAgent ? FOR_AGENTS : [])]) await load();
  const release = existsSync(handoverFile(runDir)) ? undefined : reserveWindow();
  const handedOver = isHandedOver(runDir, launcher);
  for (const rehearse of expectsAgent ? REHEARSALS : []) if (!existsSync(handoverFile(runDir))) await rehearse();
  if (await handedOver) {
    release?.();
    return dropEarlyHelperUnlessFor(readHandover(runDir).plan.runtime);
  }
  if (claimAbandonedRunDir(runDir)) releaseRunDir(runDir);
  const { askTmux } = await import('../tmux/tmux.ts');
  const closeOnExit = ['set-option', '-p', '-t', process.env.TMUX_PANE ?? '', 'remain-on-exit', 'off'];
  await askTmux({ env: process.env }, closeOnExit).finally(() => process.exit());
}

/** Says what the window is for, and drops what is typed in it, which was meant for no agent. The result ends both. */
function reserveWindow(): () => void {
  const { stdin, stdout } = process;
  // After a hang-up both fail, and the signal ends this process.
  for (const stream of [stdin, stdout]) stream.on('error', () => undefined);
  stdin.setRawMode(true).resume();
  stdout.write('sandmux: a new session is about to start in this window'.slice(0, stdout.columns - 1));
  return () => {
    stdin.pause().setRawMode(false);
    stdout.write('\r\x1b[K');
  };
}

function isHandedOver(runDir: string, launcher: number | undefined): Promise<boolean> {
  return new Promise((resolve) => {
    const look = (): void => {
      const owner = ownerOf(runDir);
      // A restart that has claimed the folder since then opens a window of its own.
      const isOurs = owner !== undefined && owner.pid === launcher;
      const isWanted = isOurs && isAlive(owner);
      const isThere = isOurs && existsSync(handoverFile(runDir));
      if (isWanted && !isThere) return;
      unwatch();
      clearInterval(timer);
      resolve(isThere);
    };
    const unwatch = watchPath(runDir, look);
    const timer = setInterval(look, LOOK_EVERY_MS);
    look();
  });
}
