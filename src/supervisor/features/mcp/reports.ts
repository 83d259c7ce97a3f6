import type { Socket } from 'node:net';
import { textAt, valueAt } from '../../../agents/tree.ts';
import { parseJson } from '../../../base/stored.ts';
import { printable } from '../../../base/text.ts';
import type { Failure } from '../../../guest/mcp/protocol.ts';
import { maskSecrets } from '../../../home/mask.ts';
import { Scrubber } from '../../../network/broker/scrubber.ts';
import type { McpPlan, PlannedServer } from '../../../pipeline/mcp/plan.ts';
import { isSandboxed } from '../../../runtimes/traits.ts';
import type { Supervised } from '../../core/feature.ts';
import { FirstPrompt } from './first-prompt.ts';

const MAX_REPORT_LENGTH = 64 * 1024;
const MAX_LINE_LENGTH = 200;
const SHOWN_LINES = 12;

export const MASK = '********';

/** Follows the servers' starts. A failure is in the inbox until the server answers or the user dismisses it; `run` prints it. */
export class Reports {
  readonly firstPrompt: FirstPrompt;
  /** What has been shown since each server last answered. An agent tries again and again. */
  private readonly shown = new Map<string, string>();
  private isClosed = false;

  constructor(
    private readonly session: Supervised,
    private readonly mcp: McpPlan,
  ) {
    const names = mcp.servers.map(({ name }) => name);
    this.firstPrompt = new FirstPrompt(session, names);
  }

  report(server: PlannedServer, failure?: Failure): void {
    const { session } = this;
    const id = `mcp:${server.name}`;
    this.firstPrompt.noteOutcome(server.name);
    if (!failure) {
      this.shown.delete(id);
      return session.withdraw(id);
    }
    if (this.isClosed || session.endedBy || this.shown.get(id) === failure.what) return;
    this.shown.set(id, failure.what);
    const [what = ''] = this.clean(failure.what);
    const lines = this.clean(failure.output);
    const telling = lines.findLast((line) => /^\s*\w*(error|exception)\b/i.test(line)) ?? lines.at(-1);
    const detail = `MCP server ${server.name} ${what}${telling ? `: ${telling.trim()}` : ''}`;
    if (session.name === undefined) return session.warn(detail);
    const context = [`MCP server ${server.name} ${what}`, ...lines.slice(-SHOWN_LINES), '', this.cure(server)];
    session.ask({ id, kind: 'error', detail, context, choices: [{ key: 'd', label: 'dismiss' }] }, () =>
      session.withdraw(id),
    );
  }

  /** Anything in the sandbox can have sent it. */
  readReport(socket: Socket): void {
    let text = '';
    socket.setEncoding('utf8').on('data', (more: string) => {
      text += more;
      if (text.length > MAX_REPORT_LENGTH) socket.destroy();
    });
    socket.once('end', () => {
      const report = parseJson(text);
      const server = this.mcp.servers.find(({ name, place }) => place !== 'host' && name === valueAt(report, 'name'));
      const what = textAt(report, 'failure.what');
      if (server && valueAt(report, 'isStarting')) this.firstPrompt.noteStart(server.name);
      else if (server) this.report(server, what ? { what, output: textAt(report, 'failure.output') ?? '' } : undefined);
      socket.end();
    });
  }

  close(): void {
    this.isClosed = true;
  }

  private clean(text: string): string[] {
    const plain = text.replace(/\x1b\[[\d;]*m/g, '');
    const scrubbed = new Scrubber(this.mcp.secrets.map((secret) => [secret, MASK])).whole(plain);
    const lines = scrubbed.split(/[\r\n]+/).filter((line) => line.trim());
    return maskSecrets(lines, this.session.plan).map((line) => printable(line.slice(0, MAX_LINE_LENGTH)));
  }

  private cure({ name, place }: PlannedServer): string {
    const { plan, name: session } = this.session;
    const isConfined = place === 'sandbox' && isSandboxed(plan);
    const hint = isConfined
      ? " In the sandbox it reaches only the profile's allowed_domains, and sees a script of yours only through mounts."
      : '';
    return `The agent goes on without it.${hint} Mend [mcp.${name}], then run \`sandmux restart ${session}\`.`;
  }
}
