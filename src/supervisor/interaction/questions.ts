import { randomUUID } from 'node:crypto';
import type { View } from '../../agents/status-rules.ts';
import { SandmuxError } from '../../base/errors.ts';
import { maskSecrets } from '../../credentials/mask.ts';
import type { SessionTerminal, Supervised } from '../feature.ts';
import type { Monitor } from './monitor.ts';
import { type Question, readQuestion } from './question.ts';

/** How long an answered dialog may stay on the screen before it counts as another one with the same words. */
const CLOSING_MS = 2000;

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
    const choices = question.choices.map(({ key, label }) => ({ key, label }));
    this.session.ask({ ...question, id, kind: 'question', choices }, (key) => this.answer(id, key));
  }

  private async answer(id: string, key: string): Promise<void> {
    const view = await this.monitor.look();
    if (this.open?.id !== id || !this.monitor.steady) {
      throw new SandmuxError('that question has changed, so nothing was sent', 'Look at it again.');
    }
    if (this.session.state.status === 'paused') {
      throw new SandmuxError(`${this.session.name} is paused, so nothing was sent`, 'Let it continue first.');
    }
    const choice = readQuestion(view, this.monitor.rules).choices.find((candidate) => candidate.key === key);
    this.answered = this.open.wording;
    this.close();
    setTimeout(() => {
      this.answered = undefined;
      void this.monitor.look();
    }, CLOSING_MS).unref();
    await this.terminal.type(choice?.input ?? '');
  }

  private close(): void {
    if (this.open) this.session.withdraw(this.open.id);
    this.open = undefined;
  }
}

/** The same for one question in windows of any width. */
function wordingOf({ context }: Question): string {
  return context.join('').replaceAll(' ', '');
}
