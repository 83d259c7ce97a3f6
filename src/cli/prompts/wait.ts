import { SandmuxError, UsageError } from '../../base/errors.ts';
import { parseDuration } from '../../config/units.ts';
import { findSession, toJson } from '../../records/list.ts';
import { type Status, STATUSES } from '../../records/session.ts';
import { describeFailure } from '../../sessions/logs.ts';
import { waitForStatus } from '../../sessions/wait.ts';
import { limitText } from '../../usage/retry-time.ts';
import { type JsonOption, note, report } from '../output.ts';
import { Progress } from '../progress.ts';

export interface WaitFlags extends JsonOption {
  for?: string;
  timeout?: string;
}

const TIMED_OUT = 124;

export async function wait(name: string, options: WaitFlags): Promise<void> {
  const statuses = options.for?.split(',').map(parseStatus);
  const timeoutMs = options.timeout === undefined ? undefined : parseTimeout(options.timeout) * 1000;
  const progress = new Progress();
  const { session, reached } = await waitForStatus(findSession(process.env, name), process.env, {
    statuses,
    timeoutMs,
    onHeldUp: ({ state }) =>
      note(`${name} ${state.failedTurn ? '' : 'has prompts queued, and '}needs you: ${state.inbox[0]?.detail}`),
    onLook: ({ state }) =>
      progress.show(state.unreachable ?? (state.retryAt ? limitText(state.retryAt) : state.progress)),
  }).finally(() => progress.clear());
  const { status, failedTurn, retryAt } = session.state;
  report(options, toJson(session), () => (reached ? status : ''));
  if (!reached) {
    const { unreachable } = session.state;
    note(`timed out: ${unreachable ?? `${name} is still ${status}${retryAt ? ` (${limitText(retryAt)})` : ''}`}`);
    process.exitCode = TIMED_OUT;
  } else if (!statuses && status === 'waiting' && failedTurn) {
    throw new SandmuxError(`the turn of ${name} failed. ${failedTurn.cause}`, failedTurn.cure);
  } else if (status === 'failed') {
    const failure = await describeFailure(session, process.env);
    if (failure) note(`${name}: ${failure}`);
  }
}

function parseStatus(word: string): Status {
  const status = STATUSES.find((candidate) => candidate === word.trim().toLowerCase());
  if (!status) throw new UsageError(`--for has "${word}", which is no status`, `They are: ${STATUSES.join(', ')}.`);
  return status;
}

/** Zero means one look, which a limit in the settings cannot be. */
function parseTimeout(text: string): number {
  return /^0s?$/.test(text) ? 0 : parseDuration(text, '--timeout');
}
