import { randomUUID } from 'node:crypto';
import type { View } from '../../../agents/status-rules.ts';
import { SandmuxError } from '../../../base/errors.ts';
import { maskSecrets } from '../../../home/mask.ts';
import type { SessionTerminal, Supervised } from '../../core/feature.ts';
import type { Monitor } from './monitor.ts';
import { type Question, readQuestion } from './question.ts';

/** How long an answered dialog may stay on the screen before it counts as another one with the same words. */
const CLOSING_MS = 2000;
const MOVE_MS = 3000;
const [UP, DOWN] = ['\x1b[A', '\x1b[B'];

/** Keeps the agent's open dialog in the inbox, and types the answers to it. */
export class Questions {
  private open?: { id: string; wording: string };
  private answered?: string;

  constructor(
    private readonly session: Supervised,
    private readonly terminal: SessionTerminal,
    private readonly monitor: Monitor,
  ) {}

  update(view: View): void {
    const { activity, steady, rules } = this.monitor;
    if (activity !== 'waiting') this.answered = undefined;
    else if (!steady) return;
    const question =
      activity === 'waiting'
        ? readQuestion({ ...view, rows: maskSecrets(view.rows, this.session.plan) }, rules)
        : undefined;
    if (question && [this.open?.wording, this.answered].includes(wordingOf(question))) return;
    this.close();
    if (!question) return;
    const id = `question-${randomUUID()}`;
    this.open = { id, wording: wordingOf(question) };
    const { detail, context } = question;
    const choices = question.choices.map(({ key, label }) => ({ key, label }));
    this.session.ask({ id, kind: 'question', detail, context, choices }, (key) => this.answer(id, key));
  }

  private async answer(id: string, key: string): Promise<void> {
    const view = await this.monitor.look();
    if (this.open?.id !== id || !this.monitor.steady) {
      throw new SandmuxError('that question has changed, so nothing was sent', 'Look at it again.');
    }
    if (this.session.state.status === 'paused') {
      throw new SandmuxError(`${this.session.name} is paused, so nothing was sent`, 'Let it continue first.');
    }
    const { wording } = this.open;
    const question = readQuestion(view, this.monitor.rules);
    const index = question.choices.findIndex((candidate) => candidate.key === key);
    const input = question.choices[index]?.input;
    if (input === undefined) await this.select(question, index);
    this.answered = wording;
    this.close();
    setTimeout(() => {
      this.answered = undefined;
      void this.monitor.look();
    }, CLOSING_MS).unref();
    await this.terminal.type(input ?? '\r');
  }

  /** Moves the selection one option at a time, and throws unless the screen shows it on the wanted one in the end. */
  private async select(question: Question, wanted: number): Promise<void> {
    for (let at = question.selected; at !== wanted;) {
      const from = at;
      const hasMoved = (view: View): boolean => {
        const now = readQuestion(view, this.monitor.rules);
        at = wordingOf(now) === wordingOf(question) ? now.selected : undefined;
        return at !== undefined && at !== from;
      };
      if (from === undefined || wanted < 0) throw notSelected();
      const step = Math.sign(wanted - from);
      await this.terminal.type(step > 0 ? DOWN : UP);
      // A step past it means that the row was no option, but the rest of a wrapped one.
      if (!(await this.monitor.until(hasMoved, MOVE_MS))) throw notSelected();
      if (at === undefined || (at - from) * step < 0 || (wanted - at) * step < 0) throw notSelected();
    }
  }

  private close(): void {
    if (this.open) this.session.withdraw(this.open.id);
    this.open = undefined;
  }
}

/** The same for one question in windows of any width, and whichever option is selected, as long as one is. */
function wordingOf({ context, selected }: Question): string {
  const words = context.map((row) => row.replace(/^\s*[❯›●>] /, '').replaceAll(' ', ''));
  return `${words.join('')} ${selected !== undefined}`;
}

function notSelected(): SandmuxError {
  return new SandmuxError(
    'that option could not be selected, so nothing was chosen',
    "Answer in the session's window.",
  );
}
