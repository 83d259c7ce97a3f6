import { stripVTControlCharacters } from 'node:util';
import { describeError } from '../../../base/errors.ts';
import { distFile } from '../../../base/paths.ts';
import { normalizePrompt } from '../../../base/prompt-text.ts';
import { parseJson } from '../../../base/stored.ts';
import { printable } from '../../../base/text.ts';
import type { CheckResult } from '../../../git/checkpoints/standing.ts';
import type { FailedTurn } from '../../../records/session.ts';
import type { Supervised } from '../../core/feature.ts';
import { isCommand, keysIn } from './keys.ts';
import type { Monitor } from './monitor.ts';
import type { PromptQueue } from './prompt-queue.ts';

const OUTPUT_LINES = 60;
/** A turn that ends this soon after Esc or Ctrl-C was ended by that key. */
const ENDED_BY_KEY_MS = 3000;
const AFTER_NO_RESULT = 'The check of your work could not be run. Say whether you are done, and it is run again.';

/**
 * `--until-check`: runs the check after each turn, and sends a failure back. The session counts as working until the
 * result is there, so `wait`, hibernation, queued prompts and `max_working` need not know of it.
 */
export class CheckLoop {
  private isDue = false;
  private running?: { cancel: AbortController; done: Promise<void> };
  /** How many failures have been sent back since the user's last prompt. */
  private sent = 0;
  private feedback?: string;
  private typedAt = -Infinity;
  private workSeen = 0;
  private stopKeyAt = -Infinity;

  constructor(
    private readonly session: Supervised,
    private readonly monitor: Monitor,
    private readonly queue: PromptQueue,
    /** Leaves the turn to the user. `prompt` is what `continue` sends. */
    private readonly giveUp: (failure: FailedTurn, prompt: string) => void,
    private readonly tries: number,
  ) {
    session.events.on('interrupting', () => {
      this.skip();
      void monitor.look();
    });
    session.events.on('input', (data) => {
      if (['\x1b', '\x03'].includes(keysIn(data))) this.stopKeyAt = performance.now();
    });
  }

  get busy(): boolean {
    return this.isDue || this.running !== undefined;
  }

  notePrompt(text: string): void {
    if (!isCommand(text)) this.beginTurn(text === this.feedback);
  }

  /** Called for each view of the screen. `delivering` means that it still shows the turn before. */
  update(delivering: boolean): void {
    const { activity, steady, workSeen, lastTypedAt, inCommand } = this.monitor;
    if (workSeen > this.workSeen && lastTypedAt > this.typedAt) {
      this.typedAt = lastTypedAt;
      if (!inCommand) this.beginTurn(false);
    }
    this.workSeen = workSeen;
    if (this.session.state.failedTurn || this.session.endedBy) return this.skip();
    if (activity !== 'idle' && this.running) {
      // The agent has gone on, and changes the files under the check.
      this.skip();
      this.isDue = true;
    }
    if (!this.isDue || delivering || activity !== 'idle' || !steady) return undefined;
    this.isDue = false;
    if (performance.now() - this.stopKeyAt < ENDED_BY_KEY_MS) return undefined;
    const cancel = new AbortController();
    this.running = { cancel, done: this.check(cancel.signal) };
    return this.session.update({ progress: 'running the check' });
  }

  async stop(): Promise<void> {
    const done = this.running?.done;
    this.skip();
    await done;
  }

  private beginTurn(isOwn: boolean): void {
    this.skip();
    this.isDue = true;
    this.stopKeyAt = -Infinity;
    if (!isOwn) this.sent = 0;
  }

  private skip(): void {
    this.isDue = false;
    if (!this.running) return;
    this.running.cancel.abort();
    this.running = undefined;
    this.session.update({ progress: undefined });
  }

  private async check(signal: AbortSignal): Promise<void> {
    try {
      const result = await runCheck(this.session, signal);
      if (signal.aborted) return;
      // The survey after the turn finds this too, but later than `wait` returns.
      if (this.session.plan.project.repository) this.session.update({ check: result.outcome });
      if (result.outcome === 'failed') this.sendBack(result);
    } catch (error) {
      if (signal.aborted) return;
      const [cause = ''] = printable(describeError(error)).split('\n');
      const cure = `See why with \`sandmux check ${this.session.name}\`, then \`sandmux continue ${this.session.name}\`.`;
      this.giveUp({ cause: `The check could not be run: ${cause}`, cure }, AFTER_NO_RESULT);
    }
    this.skip();
    await this.monitor.look();
  }

  private sendBack({ command, exitCode, output }: CheckResult): void {
    const { name } = this.session;
    const tail = stripVTControlCharacters(output).split(/\r?\n/).slice(-OUTPUT_LINES);
    const request = 'Please mend that. There is no need to commit. The output ends:';
    const lines = [`Your work fails this check, with status ${exitCode}: ${command}`, request, '', ...tail];
    const prompt = normalizePrompt(lines.join('\n').replaceAll('\0', ''));
    if (this.sent < this.tries) {
      this.sent++;
      this.feedback = prompt;
      return this.queue.add(prompt, { ahead: true });
    }
    this.feedback = undefined;
    const cause = `The check still fails after ${this.tries} ${this.tries === 1 ? 'try' : 'tries'} to mend it`;
    return this.giveUp(
      { cause, cure: `See \`sandmux check ${name}\`. \`sandmux continue ${name}\` tries on.` },
      prompt,
    );
  }
}

/** In a process of its own, which plans and supervises the check's sandbox, and stores the result. */
async function runCheck({ plan, env }: Supervised, cancelSignal: AbortSignal): Promise<CheckResult> {
  const { run } = await import('../../../base/run.ts');
  const args = [distFile('sandmux.js'), 'check', '--json', plan.id];
  // The check's own output streams past on stderr, and may be endless.
  const child = run(process.execPath, args, { env, cancelSignal, buffer: { stderr: false } });
  let errors = '';
  child.stderr.on('data', (data: Buffer) => (errors = (errors + data.toString()).slice(-2000)));
  const { stdout, signal } = await child;
  const result = parseJson(stdout) as CheckResult | undefined;
  if (result?.outcome) return result;
  throw new Error(signal ? `it was ended by ${signal}` : (errors.split(/^sandmux: /m).at(-1) ?? ''));
}
