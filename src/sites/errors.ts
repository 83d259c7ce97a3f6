import { boolean, type infer as Infer, object, optional, string } from 'zod/mini';
import { describeError, SandmuxError, UsageError } from '../base/errors.ts';
import { printable } from '../base/text.ts';

/** The site does not answer, and nothing was sent to it. */
export class UnreachableError extends SandmuxError {
  /** Set where it has refused the user. A host may lock out one who keeps trying. */
  isRefusal?: boolean;
}

/** The link dropped during a call, which may or may not have been carried out. */
export class LostContactError extends SandmuxError {
  constructor(readonly site: string) {
    super(
      `contact with ${site} was lost before it had answered`,
      'Its sessions go on. Once `sandmux list` no longer says unreachable, see whether this was done.',
    );
  }
}

export const failureSchema = object({
  message: string(),
  cure: optional(string()),
  usage: optional(boolean()),
  unreachable: optional(boolean()),
  /** The site with which contact was lost. */
  lost: optional(string()),
});

/** An error as it crosses the link. */
export type Failure = Infer<typeof failureSchema>;

export function toFailure(error: unknown): Failure {
  if (!(error instanceof SandmuxError)) return { message: describeError(error) };
  const { message, cure, exitCode } = error;
  if (error instanceof LostContactError) return { message, lost: error.site };
  return { message, cure, usage: exitCode === 2, unreachable: error instanceof UnreachableError };
}

export function fromFailure({ message, cure, usage, unreachable, lost }: Failure): SandmuxError {
  if (lost !== undefined) return new LostContactError(printable(lost));
  const Kind = unreachable ? UnreachableError : usage ? UsageError : SandmuxError;
  return new Kind(printable(message), cure && printable(cure));
}

export function unreadable(site: string, what: string): SandmuxError {
  return new SandmuxError(`${site} sent ${what} that this sandmux cannot read`, updateCure(site));
}

export function updateCure(site: string): string {
  return `Run \`sandmux site setup ${site}\` to put this version there. Running sessions go on.`;
}
