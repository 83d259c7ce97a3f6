import type { StatusRules, View } from '../../../agents/status-rules.ts';
import type { Activity } from '../../core/feature.ts';

/** How long a program without rules must be silent to count as idle. */
const QUIET_MS = 1000;
/** An agent redraws in several steps, and what lies between them is no state. */
const SETTLE_MS = { reported: 40, seen: 200, atStart: 500, undecided: 3000, unknownScreen: 5000, blankScreen: 180_000 };
/** A turn that ends this soon after a dialog was ended by the answer, and has no error to come. */
const ENDED_BY_ANSWER_MS = 1000;

interface Reading {
  activity: Activity;
  /** How long it must last to be believed. */
  afterMs: number;
}

/** Turns views of the terminal into an activity. It is given the time, so that recordings replay without waiting. */
export class StatusTracker {
  activity: Activity = 'starting';
  /** When to look again, even if nothing more is printed. */
  dueAt: number | undefined;
  private candidate?: Reading & { since: number };
  private lastAskingAt = -Infinity;
  private lastWorkingAt = -Infinity;

  /** What was on the screen before the program started. */
  leftOver = '';

  constructor(private readonly rules: StatusRules | undefined) {}

  get steady(): boolean {
    return this.candidate?.activity === this.activity;
  }

  /** `quietMs` is the time since the last output, or `undefined` if there has been none. */
  observe(view: View, now: number, quietMs: number | undefined): Activity {
    const byOutput = !this.readsWork && !view.report && !this.rules?.askingAtWork?.(view);
    const busy = byOutput && quietMs !== undefined && quietMs < QUIET_MS;
    const reading = this.read(view, busy, quietMs);
    const { activity, afterMs } = reading;
    if (this.activity === 'waiting') this.lastAskingAt = now;
    if (activity === 'working') this.lastWorkingAt = now;
    if (activity !== this.candidate?.activity || afterMs !== this.candidate.afterMs) {
      this.candidate = { ...reading, since: now };
    }
    const believedAt = this.candidate.since + afterMs;
    if (now >= believedAt) this.activity = activity;
    if (activity !== this.activity) this.dueAt = believedAt;
    else this.dueAt = busy ? now + QUIET_MS - quietMs : undefined;
    return this.activity;
  }

  /** Where no rule says what work looks like, any output counts as work. */
  private get readsWork(): boolean {
    return Boolean(this.rules?.working ?? this.rules?.workingTitle);
  }

  private read(view: View, busy: boolean, quietMs: number | undefined): Reading {
    const { rules } = this;
    if (view.report === 'blocked') return { activity: 'waiting', afterMs: SETTLE_MS.reported };
    if (view.report === 'working' || busy) return { activity: 'working', afterMs: 0 };
    const looksBusy = rules?.workingTitle?.test(view.title) || rules?.working?.(view);
    if (!view.report && looksBusy && !rules?.askingAtWork?.(view)) return { activity: 'working', afterMs: 0 };
    const box = rules?.inputBox?.(view);
    // In a turn a dialog is expected, and someone is waiting for the news. At other times it may be a passing screen.
    const dialogMs = this.activity === 'working' ? SETTLE_MS.reported : SETTLE_MS.seen;
    if (!box && rules?.asking(view)) return { activity: 'waiting', afterMs: dialogMs };
    if (!this.readsWork && view.inProgress && !view.report) return { activity: 'working', afterMs: 0 };
    if (!rules || !(this.readsWork || rules.inputBox))
      return { activity: 'idle', afterMs: quietMs === undefined ? QUIET_MS : 0 };
    if (this.activity === 'starting' && rules.loading?.(view))
      return { activity: 'idle', afterMs: SETTLE_MS.blankScreen };
    if (!box) return { activity: 'idle', afterMs: this.unknownScreenDelay(view) };
    if (view.report) return { activity: 'idle', afterMs: SETTLE_MS.reported };
    const mayHaveFailed = this.activity === 'working' && this.lastWorkingAt - this.lastAskingAt > ENDED_BY_ANSWER_MS;
    if (mayHaveFailed && rules.undecided?.(view)) return { activity: 'idle', afterMs: SETTLE_MS.undecided };
    return { activity: 'idle', afterMs: this.activity === 'starting' ? SETTLE_MS.atStart : SETTLE_MS.seen };
  }

  /** A slow start shows nothing known for many seconds. Later, it is a pager, an editor, or a changed agent. */
  private unknownScreenDelay(view: View): number {
    if (this.activity !== 'starting') return QUIET_MS;
    if (view.rows.join('') === this.leftOver) return SETTLE_MS.blankScreen;
    return !this.rules?.inputBox && view.bracketedPaste ? QUIET_MS : SETTLE_MS.unknownScreen;
  }
}
