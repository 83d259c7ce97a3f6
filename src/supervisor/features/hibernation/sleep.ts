import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { readIfExists } from '../../../base/files.ts';
import { withLock } from '../../../base/lock.ts';
import { identify } from '../../../base/process-identity.ts';
import { pastedImagesDir } from '../../../home/plan.ts';
import type { Plan } from '../../../pipeline/plan.ts';
import { keysFile, leaveWakeUp, sleepDir, sleepingStateLock } from '../../../records/holder.ts';
import { readSession } from '../../../records/read.ts';
import type { SessionState } from '../../../records/session.ts';
import { writeState } from '../../../records/write.ts';
import { giveRunDir, handoverFile } from '../../../runtimes/run-dirs.ts';
import { loadRuntime } from '../../../runtimes/table.ts';
import type { Carried } from '../../core/feature.ts';
import type { Handover } from '../../core/handover.ts';
import type { SupervisedSession } from '../../core/session.ts';
import type { Relay } from '../../terminal/relay.ts';
import { showInWindowName } from '../../../records/window-name.ts';
import { PromptQueue } from '../interaction/prompt-queue.ts';
import type { Sleeper } from './feature.ts';
import { HeldKeys } from './held-keys.ts';
import { withPresentPlaces } from './places.ts';
import { packedDir, withRamDisks } from './ram-disks.ts';

/** Reports of the mouse, focus, theme and size would pass for keys. Without the mouse, tmux can also select text. */
const NO_REPORTS = [1000, 1002, 1003, 1004, 1006, 2031, 2048].map((mode) => `\x1b[?${mode}l`).join('');
/** tmux moves the last screen into its history, and the woken agent starts where the screen model does. */
const NEW_SCREEN = '\x1b[?1049l\x1b[r\x1b[0m\x1b[H\x1b[2J';
/** The answers to a failed agent's last questions must be read here, or they would wake it again. */
const LAST_ANSWERS_MS = 200;

/** What a hibernating supervisor leaves for the one that wakes the session. */
type SleepHandover = Handover & { carried?: Carried };

/** A supervisor's two ends of a hibernation: taking the session over from the holder, and giving it back. */
export class Sleep implements Sleeper {
  readonly plan: Plan;
  readonly keys: HeldKeys;
  private next: Plan;
  private readonly holder = identify(process.ppid);

  constructor(
    private readonly session: SupervisedSession,
    private readonly handover: SleepHandover,
    readonly relay: Relay,
    readonly isHeld: boolean,
  ) {
    this.plan = this.next = handover.plan;
    this.keys = new HeldKeys(relay);
    if (!handover.carried) return;
    session.carried = handover.carried;
    session.isAsleep = session.wasAsleep = true;
  }

  /** Makes this process the session's supervisor again. Commands may have renamed it or surveyed its changes. */
  async takeOver(own: Partial<SessionState>): Promise<void> {
    const { session, keys } = this;
    const { id, runDir } = session.plan;
    keys.add(readIfExists(keysFile(runDir))?.toString('latin1') ?? '');
    keys.hold();
    await withLock(sleepingStateLock(session.env, id), () => {
      const stored = readSession(session.env, id);
      const { branch, changes, conflicts } = stored?.state ?? session.state;
      const starting = { status: 'starting', since: new Date().toISOString(), waking: true, launched: false } as const;
      session.name = stored?.name ?? session.name;
      session.update({ branch, changes, conflicts, ...starting, hibernated: undefined, ...own });
      writeState(session.env, id, session.state, { durable: false });
    });
  }

  /** Fits the plan to the machine as it is now, and has the held keys typed once the agent is ready. */
  async prepareWake(): Promise<void> {
    const { session, keys } = this;
    const present = withPresentPlaces(session.plan, session.carried.places);
    const runtime = await loadRuntime(present.runtime);
    session.plan = withRamDisks({ ...present, ...runtime.renew?.(present) });
    let isFirst = true;
    this.relay.filter((data) => {
      if (isFirst) this.relay.show(NEW_SCREEN);
      isFirst = false;
      return data;
    });
    session.events.once('status', () => {
      session.isAsleep = false;
      session.update({ waking: undefined });
      rmSync(sleepDir(session.plan.runDir), { recursive: true, force: true });
    });
    keys.typeWhenReady(session);
  }

  fallAsleep(next: Plan): void {
    const { session } = this;
    // A disk that is full would leave no way to say that it has hibernated.
    writeState(session.env, next.id, session.state, { durable: false });
    this.next = { ...next, limits: session.state.limits ?? next.limits };
    this.relay.show(NO_REPORTS);
    session.end();
    session.isAsleep = true;
  }

  /**
   * Leaves the session to the holder, after the features have cleared up. It returns only if the session was stopped
   * meanwhile. `failure` says why a wake went wrong, after which all is kept for the next.
   */
  async leave(failure?: string): Promise<void> {
    const { session, keys, next } = this;
    const { id, runDir } = next;
    if (failure) await this.showFailure(failure);
    if (!session.isAsleep) return;
    const { usage } = session.state;
    const state: SessionState = {
      ...session.state,
      ...{ status: 'idle', inbox: [], waking: undefined },
      ...{ progress: undefined, counting: undefined, checkpointing: undefined },
      ...{ supervisor: this.holder, socket: undefined, launched: true, conversation: next.conversation },
      usage: usage && { ...usage, seconds: session.carried.seconds, memoryMb: undefined, processes: undefined },
      hibernated: { at: new Date().toISOString(), runDir, failure },
    };
    clearRunDir(runDir);
    writeFileSync(keysFile(runDir), keys.text, { encoding: 'latin1', mode: 0o600 });
    const draft = join(sleepDir(runDir), 'handover');
    const handover: SleepHandover = { ...this.handover, plan: next, state, carried: session.carried };
    writeFileSync(draft, JSON.stringify(handover), { mode: 0o600 });
    giveRunDir(next, this.holder.pid);
    // `send` queues its prompt and then reads the state, so either it sees this state or the prompt is seen here.
    writeState(session.env, id, state, { durable: false });
    if (!failure && (keys.text || new PromptQueue(session.filesDir ?? '').length > 0)) leaveWakeUp(runDir);
    renameSync(draft, handoverFile(runDir));
    // On any other exit Node would turn the terminal's echo and line editing back on.
    process.kill(process.pid, 'SIGKILL');
  }

  private async showFailure(failure: string): Promise<void> {
    const { session } = this;
    this.relay.show(`${NO_REPORTS}\r\n`);
    session.say(`it could not wake: ${failure}\nWhat you typed is kept. Any key tries again.`);
    await delay(LAST_ANSWERS_MS);
    await showInWindowName({ ...session.plan, name: session.name ?? '', state: { ...session.state, status: 'idle' } });
  }
}

/** The features make all the rest again. */
function clearRunDir(runDir: string): void {
  const kept = [packedDir(runDir), pastedImagesDir(runDir), sleepDir(runDir)];
  mkdirSync(sleepDir(runDir), { recursive: true, mode: 0o700 });
  for (const dir of [runDir, sleepDir(runDir)]) {
    const paths = readdirSync(dir).map((name) => join(dir, name));
    for (const path of paths) if (!kept.includes(path)) rmSync(path, { recursive: true, force: true });
  }
}
