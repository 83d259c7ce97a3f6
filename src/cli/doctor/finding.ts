import type { Env } from '../../base/env.ts';
import { describeError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import { run } from '../../base/run.ts';
import type { Requirement } from '../../runtimes/runtime.ts';

export interface Finding {
  name: string;
  /** `note` is something optional that is missing. */
  status: 'ok' | 'note' | 'warning' | 'failed';
  detail: string;
  cure?: string;
}

export type Result = Omit<Finding, 'name'>;

/** Runs one check. An error becomes a failed finding. */
export async function check(name: string, work: () => Result | Promise<Result>): Promise<Finding> {
  try {
    return { name, ...(await work()) };
  } catch (error) {
    const [detail = '', ...cure] = describeError(error).split('\n');
    return { name, status: 'failed', detail, cure: cure.map((line) => line.trim()).join('\n') || undefined };
  }
}

/** Names the installed version, as a warning if it is too old. There is no result where the program is missing. */
export async function checkVersion({ command, title, oldest }: Requirement, env: Env): Promise<Result | undefined> {
  const file = findHostProgram(command, env);
  if (!file) return undefined;
  const { stdout } = await run(file, ['--version'], { env, timeout: 30_000 });
  // `docker` may be Podman under that name.
  const version = stdout.toLowerCase().startsWith(title.toLowerCase()) ? /\d+(\.\d+)+/.exec(stdout)?.[0] : undefined;
  if (!version) return { status: 'ok', detail: stdout.split('\n')[0] || title };
  if (version.localeCompare(oldest, 'en', { numeric: true }) >= 0)
    return { status: 'ok', detail: `${title} ${version}` };
  return { status: 'warning', detail: `${title} ${version} is too old`, cure: `Install ${title} ${oldest} or later.` };
}
