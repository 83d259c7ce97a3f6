import { adoptEnv } from '../../base/env.ts';
import { reviveQueue } from '../../records/queue.ts';
import { readTicket, ticketIds } from '../../records/tickets.ts';
import { QueueRunner } from '../../sessions/tasks/runner.ts';
import { answer, askTmux } from '../../tmux/tmux.ts';
import { note } from '../output.ts';

/** The runner's program. See `records/queue.ts`. */
export async function runQueue(keeper: number): Promise<void> {
  const paneEnv = { ...process.env };
  const [ticket] = ticketIds(paneEnv).flatMap((id) => readTicket(paneEnv, id) ?? []);
  if (ticket) adoptEnv(ticket.env);
  const server = { env: { ...paneEnv, PATH: process.env.PATH } };
  process.stderr.on('error', () => undefined);
  // The window is gone. If tmux went with it, the queue rests until the next command.
  const handOver = async (): Promise<void> => {
    if (await askTmux(server, ['display-message', '-p', answer('#{pid}')])) await reviveQueue(process.env);
  };
  let handingOver: Promise<void> | undefined;
  process.on('SIGHUP', () => (handingOver ??= handOver().finally(() => process.exit())));
  await askTmux(server, ['set-option', '-p', '-t', paneEnv.TMUX_PANE ?? '', 'remain-on-exit', 'off']);
  note('this window starts queued sessions, and closes after the last. `sandmux stop NAME` takes one out.');
  await new QueueRunner(process.env, note).run(keeper);
}
