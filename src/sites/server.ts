import { EventEmitter, once } from 'node:events';
import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { Tunnel } from '../guest/tunnel/tunnel.ts';
import { CallStream, Frame, type Message, onFrames, type Outcome, type Request, writeJson } from './call.ts';
import { toFailure, updateCure } from './errors.ts';
import type { AnyOperation } from './operation.ts';
import { type Beat, greeting, keepPulse } from './protocol.ts';
import { reportOn } from './snapshot.ts';

/** A laptop that has gone to sleep leaves its connection open, and would count as an open dashboard for ever. */
const SILENT_BEATS = 20;

/** Serves calls on stdin and stdout. Resolves once the laptop is gone and no operation is under way. */
export async function serve(operations: AnyOperation[], env: Env): Promise<void> {
  process.stdout.write(greeting());
  const tunnel = new Tunnel<Beat, Beat>('site', process.stdin, process.stdout);
  const underWay = new Set<Promise<void>>();
  keepPulse(tunnel, process.stdin, SILENT_BEATS);
  process.on('SIGHUP', () => tunnel.close());
  tunnel.on('channel', (_target, wire) =>
    takeCall(wire, (request, call) => {
      const work = answer(request, call, operations, env).finally(() => underWay.delete(work));
      underWay.add(work);
    }),
  );
  await new Promise<void>((resolve) => tunnel.once('close', resolve));
  await Promise.all(underWay);
}

interface Call {
  wire: Duplex;
  stream: CallStream;
  notes: EventEmitter;
  signal: AbortSignal;
}

function takeCall(wire: Duplex, onRequest: (request: Request, call: Call) => void): void {
  const hangUp = new AbortController();
  const call = { wire, stream: new CallStream(wire), notes: new EventEmitter(), signal: hangUp.signal };
  wire.once('close', () => {
    call.stream.destroy(new SandmuxError('contact with the caller was lost'));
    hangUp.abort();
  });
  onFrames(wire, (kind, body) => {
    if (call.stream.receive(kind, body)) return;
    const content: unknown = JSON.parse(body.toString());
    if (kind === Frame.request) onRequest(content as Request, call);
    else call.notes.emit('note', (content as Message).note);
  });
}

async function answer(request: Request, call: Call, operations: AnyOperation[], env: Env): Promise<void> {
  const { name, site, id = '', args } = request;
  const { wire, stream, notes, signal } = call;
  const outcome: Outcome = {};
  try {
    const found = operations.find((operation) => operation.name === name);
    if (!found) throw new SandmuxError(`the sandmux at ${site} is too old to do "${name}"`, updateCure(site));
    outcome.result = await found.run(args as never, {
      ...{ env, id, stream, signal, hungUp: once(signal, 'abort') },
      progress: (progress) => writeJson(wire, Frame.message, { progress }),
      note: (note) => writeJson(wire, Frame.message, { note }),
      onNote: (listener) => notes.on('note', listener),
    });
    if (!stream.destroyed) await finished(stream.end(), { readable: false });
  } catch (error) {
    outcome.error = toFailure(error);
  }
  // Bytes that nobody reads would hold up the caller's last write.
  stream.destroy();
  if (id) outcome.report = reportOn(env, [id]);
  writeJson(wire, Frame.outcome, outcome);
  wire.end();
}
