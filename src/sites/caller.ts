import type { Duplex } from 'node:stream';
import { object, optional, string, unknown, type ZodMiniType } from 'zod/mini';
import { printable } from '../base/text.ts';
import { CallStream, Frame, onFrames, type Request, writeJson } from './call.ts';
import { failureSchema, fromFailure, LostContactError, unreadable } from './errors.ts';

export interface CallOptions {
  onProgress?(text: string): void;
  /** Gets what the operation passes to `note`, unchecked. */
  onNote?(value: unknown): void;
  /** Reads and writes the operation's bytes. The call waits for it, and fails if it does. `note` reaches its `onNote`. */
  stream?(stream: Duplex, note: (value: unknown) => void): unknown;
  /** Hangs up, and fails the call with the signal's reason. */
  signal?: AbortSignal;
}

const messageSchema = object({ progress: optional(string()), note: optional(unknown()) });
const outcomeSchema = object({ result: optional(unknown()), error: optional(failureSchema) });

/** The calling end of one call. */
export async function makeCall<Result>(
  wire: Duplex,
  request: Request,
  schema: ZodMiniType<Result>,
  { onProgress, onNote, stream: useStream, signal }: CallOptions = {},
): Promise<Result> {
  const stream = new CallStream(wire);
  let abort = (): void => undefined;
  const answered = new Promise<Result>((resolve, reject) => {
    abort = () => reject(signal?.reason);
    if (signal?.aborted) return abort();
    wire.once('close', () => reject(new LostContactError(request.site)));
    if (wire.destroyed) reject(new LostContactError(request.site));
    onFrames(wire, (kind, body) => {
      if (stream.receive(kind, body)) return;
      if (kind === Frame.message) {
        const { progress, note } = messageSchema.parse(JSON.parse(body.toString()));
        if (progress !== undefined) onProgress?.(printable(progress));
        if (note !== undefined) onNote?.(note);
        return;
      }
      const outcome = outcomeSchema.parse(JSON.parse(body.toString()));
      if (outcome.error) return reject(fromFailure(outcome.error));
      const checked = schema.safeParse(outcome.result);
      if (!checked.success) return reject(unreadable(request.site, `an answer to "${request.name}"`));
      stream.endInput();
      resolve(checked.data);
    });
    writeJson(wire, Frame.request, request);
  });
  signal?.addEventListener('abort', abort);
  const streamed = async (): Promise<unknown> =>
    useStream ? useStream(stream, (note) => writeJson(wire, Frame.message, { note })) : stream.resume();
  try {
    return (await Promise.all([answered, streamed()]))[0];
  } catch (error) {
    stream.destroy(error as Error);
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
    wire.destroy();
  }
}
