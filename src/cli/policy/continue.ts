import { UsageError } from '../../base/errors.ts';
import { parseDuration, parseSize } from '../../config/units.ts';
import { request } from '../../records/control.ts';
import { findSession } from '../../records/list.ts';
import type { Limits } from '../../runtimes/runtime.ts';
import { report } from '../output.ts';
import type { ContinueOptions } from './options.ts';

export async function continueSession(name: string, options: ContinueOptions): Promise<void> {
  const asked = readLimits(options);
  const session = findSession(process.env, name);
  await request(session, 'continue', asked);
  report(options, { session: session.name }, () => `${session.name} goes on`);
}

function readLimits({ disk, memory, maxProcesses, timeout }: ContinueOptions): Partial<Limits> {
  return {
    ...(disk !== undefined && { diskMb: parseSize(disk, '--disk') }),
    ...(memory !== undefined && { memoryMb: parseSize(memory, '--memory') }),
    ...(maxProcesses !== undefined && { maxProcesses: parseCount(maxProcesses) }),
    ...(timeout !== undefined && { timeoutSeconds: parseDuration(timeout, '--timeout') }),
  };
}

function parseCount(text: string): number {
  if (/^[1-9]\d{0,6}$/.test(text.trim())) return Number(text);
  throw new UsageError(`--max-processes is ${JSON.stringify(text)}`, 'Give a whole number above zero, such as 100.');
}
