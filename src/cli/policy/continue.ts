import { setTimeout as delay } from 'node:timers/promises';
import { UsageError } from '../../base/errors.ts';
import { parseDuration, parseSize } from '../../config/units.ts';
import { type Limits, WATCHED, WATCHED_LIMITS } from '../../limits/limits.ts';
import { request } from '../../records/control.ts';
import { findSession } from '../../records/list.ts';
import { canRetry, type Session } from '../../records/session.ts';
import { whileAwake } from '../../sessions/hibernation.ts';
import { report } from '../output.ts';
import type { ContinueOptions } from './options.ts';

const SAVE_WAIT_MS = 1000;

export async function continueSession(name: string, options: ContinueOptions): Promise<void> {
  const asked = readLimits(options);
  const session = findSession(process.env, name);
  const { failedTurn, status } = session.state;
  // A pause comes first: it is what the user sees, and nothing can be typed during it.
  if (canRetry(session.state) && status !== 'paused' && Object.keys(asked).length === 0) {
    await request(session, 'retry');
    return report(
      options,
      { session: session.name, limits: session.state.limits },
      () => `${session.name} ${failedTurn ? 'tries the turn again' : 'tries its next prompt now'}`,
    );
  }
  await whileAwake(session, process.env, (awake) => request(awake, 'continue', asked));
  const limits = await savedLimits(session, asked);
  const raised = WATCHED_LIMITS.flatMap((limit) => {
    const { setting, format } = WATCHED[limit];
    const amount = limits?.[limit];
    return amount && (limit in asked || amount !== session.state.limits?.[limit]) ? `${setting} ${format(amount)}` : [];
  });
  const text = `${session.name} goes on${raised.length > 0 ? ` with ${raised.join(', ')}` : ''}`;
  report(options, { session: session.name, limits }, () => text);
}

/** The supervisor saves its state just after it replies, and on a full disk not at all. */
async function savedLimits({ name, state: before }: Session, asked: Partial<Limits>): Promise<Limits | undefined> {
  const named = WATCHED_LIMITS.filter((limit) => limit in asked);
  const isNew = (limits: Limits): boolean =>
    named.length > 0
      ? named.every((limit) => limits[limit] === asked[limit])
      : WATCHED_LIMITS.some((limit) => limits[limit] !== before.limits?.[limit]);
  const deadline = performance.now() + SAVE_WAIT_MS;
  while (performance.now() < deadline) {
    const { limits } = findSession(process.env, name).state;
    if (limits && isNew(limits)) return limits;
    await delay(10);
  }
  return undefined;
}

function readLimits({ disk, memory, maxProcesses, timeout, maxTokens, maxCost }: ContinueOptions): Partial<Limits> {
  return {
    ...(disk !== undefined && { diskMb: parseSize(disk, '--disk') }),
    ...(memory !== undefined && { memoryMb: parseSize(memory, '--memory') }),
    ...(maxProcesses !== undefined && { maxProcesses: parseCount(maxProcesses, '--max-processes', 100, 1e7) }),
    ...(timeout !== undefined && { timeoutSeconds: parseDuration(timeout, '--timeout') }),
    ...(maxTokens !== undefined && { maxTokens: parseCount(maxTokens, '--max-tokens', 5_000_000) }),
    ...(maxCost !== undefined && { maxCostUsd: parseDollars(maxCost) }),
  };
}

function parseCount(text: string, flag: string, example: number, below = Number.MAX_SAFE_INTEGER): number {
  // Digits may be grouped as a profile has them, `1_000`, or as sandmux prints them, `1,000`.
  const digits = text.trim().replace(/[_,](?=\d{3}(?!\d))/g, '');
  if (/^[1-9]\d*$/.test(digits) && Number(digits) < below) return Number(digits);
  throw new UsageError(`${flag} is ${JSON.stringify(text)}`, `Give a whole number above zero, such as ${example}.`);
}

function parseDollars(text: string): number {
  const amount = Number(/^\$?(\d{0,9}\.?\d{1,9})$/.exec(text.trim())?.[1]);
  if (amount > 0) return amount;
  throw new UsageError(`--max-cost is ${JSON.stringify(text)}`, 'Give US dollars above zero, such as 12.50.');
}
