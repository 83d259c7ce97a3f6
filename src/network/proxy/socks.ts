import type { Duplex } from 'node:stream';
import { normalizeHost, type Target } from '../host.ts';
import { Refusal } from '../refusal.ts';
import type { Client } from './client.ts';

// The numbers are those of RFC 1928.
export const SOCKS_VERSION = 5;
const NO_AUTHENTICATION = 0;
const NO_ACCEPTABLE_METHOD = 0xff;
const CONNECT = 1;
const ADDRESS = { ipv4: 1, name: 3, ipv6: 4 };
const REPLY = { succeeded: 0, failure: 1, notAllowed: 2, unreachable: 4, unsupportedCommand: 7 };

export function serveSocks(client: Client): void {
  negotiate(client).catch((error: unknown) =>
    error instanceof Refusal ? client.finish(socksRefusal(error)) : client.stream.destroy(),
  );
}

async function negotiate(client: Client): Promise<void> {
  const { stream } = client;
  client.checkPassword(undefined);
  const methods = await take(stream, (await take(stream, 2)).readUInt8(1));
  if (!methods.includes(NO_AUTHENTICATION)) return client.finish(Buffer.of(SOCKS_VERSION, NO_ACCEPTABLE_METHOD));
  stream.write(Buffer.of(SOCKS_VERSION, NO_AUTHENTICATION));

  const [version, command, , addressType] = await take(stream, 4);
  if (version !== SOCKS_VERSION || command !== CONNECT) return client.finish(reply(REPLY.unsupportedCommand));
  await client.tunnel(await readTarget(stream, addressType), reply(REPLY.succeeded));
}

function socksRefusal({ status }: Refusal): Buffer {
  if (status === 403) return reply(REPLY.notAllowed);
  return reply(status === 502 ? REPLY.unreachable : REPLY.failure);
}

async function readTarget(stream: Duplex, addressType: number | undefined): Promise<Target> {
  const host = normalizeHost(await readHost(stream, addressType));
  const port = (await take(stream, 2)).readUInt16BE();
  if (!host || port === 0) throw new Refusal(400, 'sandmux: the host or the port is malformed');
  return { host, port };
}

async function readHost(stream: Duplex, addressType: number | undefined): Promise<string> {
  if (addressType === ADDRESS.ipv4) return (await take(stream, 4)).join('.');
  if (addressType === ADDRESS.ipv6) return (await take(stream, 16)).toString('hex').replace(/(.{4})(?!$)/g, '$1:');
  if (addressType === ADDRESS.name) return (await take(stream, (await take(stream, 1)).readUInt8())).toString();
  throw new Refusal(400, 'sandmux: the kind of address is unknown');
}

/** The next bytes, however the client's stream is cut into chunks. */
async function take(stream: Duplex, count: number): Promise<Buffer> {
  for (;;) {
    const bytes = count === 0 ? Buffer.alloc(0) : (stream.read(count) as Buffer | null);
    if (bytes?.length === count) return bytes;
    if (bytes || !stream.readable) throw new Error('the client has left');
    await new Promise<void>((resolve) => {
      const wake = (): void => resolve(void stream.off('readable', wake).off('end', wake).off('close', wake));
      stream.on('readable', wake).on('end', wake).on('close', wake);
    });
  }
}

function reply(code: number): Buffer {
  return Buffer.of(SOCKS_VERSION, code, 0, ADDRESS.ipv4, 0, 0, 0, 0, 0, 0);
}
