import { cpus, loadavg } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { View } from '../../../agents/status-rules.ts';
import type { SessionTerminal } from '../../core/feature.ts';
import { keysIn } from './keys.ts';
import type { Monitor } from './monitor.ts';

const PASTE_SHOWN_MS = 20_000;
/** Gemini takes an Enter that comes sooner after a paste as part of it. */
const GAP_MS = 60;
/** A completion menu or a slow start can swallow an Enter, which is then pressed again. */
export const ENTER = { attempts: 4, takenMs: 2500 };
/** How long a taken prompt may show no work before it counts as done. An agent's own commands often show none. */
const TURN_START_MS = { prompt: 8000, command: 1000 };
const MAX_SLOWDOWN = 15;
/** A backslash before Enter makes a line break, and Enter on a mention completes it. A space prevents both. */
export const OPEN_ENDED = /(\\|(^|\s)[@$]\S*)$/;

/** Types one prompt as a careful person would: paste it, see that it is there, press Enter, see that it was taken. */
export class Typist {
  constructor(
    private readonly terminal: SessionTerminal,
    private readonly monitor: Monitor,
  ) {}

  /** Resolves once the turn has begun, with whether the prompt was taken. `beforeEnter` marks the point of no return. */
  async submit(text: string, { knownBox, beforeEnter }: { knownBox: boolean; beforeEnter(): void }): Promise<boolean> {
    const giveKeysBack = this.holdKeys();
    let workBefore: number;
    try {
      if (!(await this.paste(text, knownBox))) return false;
      beforeEnter();
      workBefore = this.monitor.workSeen;
      if (!(await this.pressEnter(knownBox, workBefore))) return false;
    } finally {
      giveKeysBack();
    }
    const patience = /^[/!]/.test(text) || !knownBox ? TURN_START_MS.command : TURN_START_MS.prompt;
    const isUnderWay = (): boolean => this.hasBegun(workBefore) && this.monitor.steady;
    for (let rounds = 1; !(await this.monitor.until(isUnderWay, patience)); rounds++) {
      if (patience === TURN_START_MS.command || rounds >= slowdown()) break;
    }
    return true;
  }

  private async paste(text: string, knownBox: boolean): Promise<boolean> {
    const before = await this.monitor.look();
    const spaced = knownBox && OPEN_ENDED.test(text) ? `${text} ` : text;
    await this.terminal.type(before.bracketedPaste ? `\x1b[200~${spaced}\x1b[201~` : spaced);
    const moved = ({ cursor }: View): boolean => cursor.x !== before.cursor.x;
    const shown = (view: View): boolean => this.box(view) === 'filled' || (this.box(view) === 'empty' && moved(view));
    if (knownBox && !(await this.monitor.until(shown, PASTE_SHOWN_MS))) return false;
    await delay(GAP_MS);
    // A dialog may have opened by itself meanwhile, and Enter would answer it.
    return !knownBox || this.monitor.until((view) => this.box(view) !== undefined, ENTER.takenMs);
  }

  private async pressEnter(knownBox: boolean, workBefore: number): Promise<boolean> {
    const taken = (view: View): boolean => this.hasBegun(workBefore) || this.box(view) === 'empty';
    for (let attempt = 0; attempt < ENTER.attempts; attempt++) {
      await this.terminal.type('\r');
      this.monitor.lineLength = 0;
      this.monitor.lastOutputAt = performance.now();
      if (!knownBox || (await this.monitor.until(taken, ENTER.takenMs))) return true;
      // A redraw hides the box for a moment. If it stays away, something has opened that another Enter would act on.
      const back = await this.monitor.until((view) => this.box(view) !== undefined, ENTER.takenMs);
      if (!back || taken(await this.monitor.look())) return true;
    }
    return this.monitor.until(taken, PASTE_SHOWN_MS);
  }

  private hasBegun(workBefore: number): boolean {
    return this.monitor.workSeen > workBefore || this.monitor.activity === 'waiting';
  }

  private box(view: View): string | undefined {
    return this.monitor.rules?.inputBox?.(view);
  }

  /** What the user types meanwhile comes after the prompt. The terminal's answers cannot wait: the agent may need them. */
  private holdKeys(): () => void {
    const held: Buffer[] = [];
    const release = this.terminal.captureKeys((data) => (keysIn(data) ? held.push(data) : this.terminal.type(data)));
    return () => {
      release();
      for (const data of held) {
        this.monitor.takeInput(data);
        void this.terminal.type(data);
      }
    };
  }
}

/** How many times longer a process takes than on an idle machine. */
function slowdown(): number {
  return Math.min(Math.round((loadavg()[0] ?? 0) / Math.max(cpus().length, 1)), MAX_SLOWDOWN);
}
