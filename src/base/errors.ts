/** A failure that the user can act on. It is shown as its cause and its cure, with no stack trace. */
export class SandmuxError extends Error {
  readonly exitCode: number = 1;

  constructor(
    cause: string,
    readonly cure?: string,
  ) {
    super(cause);
  }
}

/** A wrong call or bad configuration. */
export class UsageError extends SandmuxError {
  override readonly exitCode: number = 2;
}

/** The command to start does not exist. `run` reports it as a shell would. */
export class CommandNotFoundError extends SandmuxError {}

const SYSTEM_CURES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space, then try again.',
  EDQUOT: 'Your disk quota is used up. Free some space, then try again.',
  EROFS: 'That place is read-only. Make it writable, or point the XDG_*_HOME variables somewhere else.',
  EACCES: 'You lack permission there. Check its owner and mode.',
  EPERM: 'You lack permission there. Check its owner and mode.',
  EMFILE: 'Too many files are open. Raise the limit with `ulimit -n`, or stop some sessions.',
};

/** The cause, then the cure indented below it. */
export function describeError(error: unknown): string {
  const cause = error instanceof Error ? error.message : String(error);
  const cure = error instanceof SandmuxError ? error.cure : SYSTEM_CURES[errorCode(error) ?? ''];
  return cure ? `${cause}\n${cure.replace(/^/gm, '  ')}` : cause;
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
