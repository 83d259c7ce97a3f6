import type { Terminal } from '@xterm/headless';
import type { View } from '../../../agents/status-rules.ts';
import { SETUP_TASK } from '../../../pipeline/stages/setup.ts';

/** Some programs report their state only to a terminal that answers this question of the Program Status Protocol. */
export const STATUS_QUERY = '\x1b]7501;?';
export const STATUS_QUERY_REPLY = '\x1b]7501;?\x1b\\';

const REPORTS = new Map<string, View['report']>([
  ['working', 'working'],
  ['blocked', 'blocked'],
  ['idle', 'idle'],
  ['done', 'done'],
  ['error', 'error'],
]);

/** What a program tells its terminal apart from the text. */
export class Signals {
  title = '';
  cursorVisible = true;
  report: View['report'];
  reportText = '';
  /** How many errors it has reported. */
  errors = 0;
  inProgress = false;
  /** Whether the worktree's `setup` has said that it is done. */
  setupDone = false;

  /** `onSignal` is called for each title and report, so that a state that lasts less than one read is still seen. */
  constructor(terminal: Terminal, onSignal: () => void) {
    terminal.onTitleChange((title) => {
      this.title = title.slice(0, 1000);
      onSignal();
    });
    const onOsc = (code: number, read: (body: string) => void): unknown =>
      terminal.parser.registerOscHandler(code, (body) => {
        read(body);
        onSignal();
        return true;
      });
    onOsc(7501, (body) => this.readStatus(new URLSearchParams(body.replaceAll('+', '%2B').replaceAll(':', '&'))));
    onOsc(9, (body) => (this.inProgress = body.startsWith('4;') ? /^4;[13]/.test(body) : this.inProgress));
    for (const final of ['h', 'l']) {
      terminal.parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        if (modes.includes(25)) this.cursorVisible = final === 'h';
        return false;
      });
    }
  }

  /** A report with an id is about one of the program's tasks, and not about the program. */
  private readStatus(fields: URLSearchParams): void {
    const state = fields.get('state');
    if (fields.get('id') === SETUP_TASK && !this.setupDone) {
      // What the programs of `setup` have said of themselves does not hold for the command.
      Object.assign(this, { setupDone: true, title: '', report: undefined, inProgress: false });
    }
    if (!state || fields.has('id')) return;
    // Codex goes back to `idle` at the next key press, but its turn has still succeeded.
    if (state === 'idle' && this.report === 'done') return;
    // A key that is refused blocks Claude Code, but opens no dialog.
    this.report = state === 'blocked' && fields.get('kind') === 'auth' ? 'error' : REPORTS.get(state);
    if (this.report === 'error') this.errors++;
    this.reportText = Buffer.from(fields.get('msg')?.slice(0, 4000) ?? '', 'base64').toString();
  }
}
