import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { identify, isAlive } from '../../base/process-identity.ts';
import { isCalledOff } from '../../records/call-off.ts';
import { hasEnded } from '../../records/read.ts';
import type { Session, SessionState } from '../../records/session.ts';
import { LostContactError, toFailure, UnreachableError } from '../errors.ts';
import type { Snapshot } from '../snapshot.ts';

/** Launches a session again, with its conversation and its keys, unless it runs. `env` is that of the link's last caller. */
export type Relaunch = (id: string, env: Env) => Promise<void>;

const LINK = identify(process.pid);
/** A session that goes down this often is left as it is. */
const PATIENCE = { attempts: 5, ms: 10 * 60_000 };

/**
 * Brings back one session whose site has lost its supervisor, and with it the keys: after a reboot or an eviction at
 * once, and after a hibernation that left no process when the session is next needed.
 */
export class Relauncher {
  private underWay?: Promise<void>;
  private isWaking = false;
  private attempts: number[] = [];
  /** Why the last attempt failed, until the session's state has been told. */
  private failure?: { message: string; cure?: string };

  constructor(
    private readonly site: string,
    private readonly launch: () => Promise<void>,
    /** Has `correct` called again with the last snapshot. */
    private readonly showAgain: () => Promise<void>,
  ) {}

  /** What to change in the site's account of the session, which is now as in `before`. It begins a relaunch that is due. */
  correct(snapshot: Snapshot, before: Session, env: Env): Partial<SessionState> {
    const { state, parked } = snapshot;
    const isOver = hasEnded(state as SessionState);
    const { failure } = this;
    this.failure = undefined;
    if (!isOver && !parked) return {};
    if (this.underWay) return this.waiting(before);
    if (state.hibernated) {
      const why = failure?.message ?? before.state.hibernated?.failure;
      const at = failure ? new Date().toISOString() : (before.state.hibernated?.at ?? state.hibernated.at);
      return { hibernated: { at, runDir: '', failure: why }, ...this.ownerless(before) };
    }
    if (failure) return this.failed(failure, before);
    // One that has ended here is not for the site to bring back. A command that is no agent may not be safe to run twice.
    const mayGoOn = before.running && (before.agent !== null || !state.launched);
    if (!state.interrupted || !mayGoOn || isCalledOff(env, before.id)) {
      const { status, error, cure, interrupted } = before.state;
      return { ...(state.interrupted && interrupted && error && { status, error, cure }), ...this.ownerless(before) };
    }
    const { launcher } = before.state;
    if (launcher && launcher.pid !== LINK.pid && isAlive(launcher)) return { ...this.waiting(before), launcher };
    this.attempts = [...this.attempts.filter((at) => at > Date.now() - PATIENCE.ms), Date.now()];
    if (this.attempts.length > PATIENCE.attempts) {
      this.attempts = [];
      return this.failed({ message: `it keeps going down at ${this.site}` }, before);
    }
    this.begin(false).catch(() => undefined);
    return this.waiting(before);
  }

  /** Resolves when the relaunch that is under way has ended. For a parked session it begins one. */
  async finish(snapshot: Snapshot | undefined): Promise<void> {
    if (this.underWay || !snapshot?.parked) return this.underWay;
    await Promise.all([this.begin(true), this.showAgain()]);
  }

  private begin(isWaking: boolean): Promise<void> {
    this.isWaking = isWaking;
    this.underWay = this.launch().then(
      () => this.end(),
      async (error: unknown) => {
        // The link's next review, or the next contact, tries again.
        if (error instanceof LostContactError || error instanceof UnreachableError) this.underWay = undefined;
        else await this.end(toFailure(error));
        throw error instanceof SandmuxError ? error : new SandmuxError(toFailure(error).message);
      },
    );
    return this.underWay;
  }

  private end(failure?: Relauncher['failure']): Promise<void> {
    [this.underWay, this.failure] = [undefined, failure];
    return this.showAgain();
  }

  /** With a launcher in its state, `stop` calls the start off. */
  private waiting({ state }: Session): Partial<SessionState> {
    return {
      ...{ status: 'starting', launcher: LINK, exitCode: null, inbox: [], waking: this.isWaking || undefined },
      ...{ interrupted: undefined, launched: undefined, hibernated: undefined, error: undefined, cure: undefined },
      since: state.status === 'starting' ? state.since : new Date().toISOString(),
      progress: `${this.isWaking ? 'waking' : 'starting'} it at ${this.site}`,
    };
  }

  private failed({ message, cure }: NonNullable<Relauncher['failure']>, before: Session): Partial<SessionState> {
    const restart = `Run \`sandmux restart ${before.name}\`.`;
    return {
      ...{ status: 'failed', interrupted: true, exitCode: null, since: new Date().toISOString() },
      error: `it went down at ${this.site}, and waits for \`sandmux restart\`: ${message}`,
      cure: cure?.includes('sandmux restart') ? cure : [cure, restart].filter(Boolean).join('\n'),
      ...this.ownerless(before),
    };
  }

  private ownerless({ state }: Session): Partial<SessionState> {
    return state.launcher?.pid === LINK.pid ? { launcher: undefined } : {};
  }
}
