import { normalizeHost, type Target } from '../host.ts';
import { Refusal } from '../refusal.ts';
import type { Client } from './client.ts';
import type { Reader } from './reader.ts';

// The numbers are those of RFC 1928.
export const SOCKS_VERSION = 5;
const NO_AUTHENTICATION = 0;
const NO_ACCEPTABLE_METHOD = 0xff;
const CONNECT = 1;
const ADDRESS = { ipv4: 1, name: 3, ipv6: 4 };
const REPLY = { succeeded: 0, failure: 1, notAllowed: 2, unreachable: 4, unsupportedCommand: 7 };

export async function serveSocks(client: Client): Promise<void> {
  const { reader, stream } = client;
  const methods = await reader.exactly((await reader.exactly(2)).readUInt8(1));
  if (!methods.includes(NO_AUTHENTICATION)) return client.finish(Buffer.of(SOCKS_VERSION, NO_ACCEPTABLE_METHOD));
  stream.write(Buffer.of(SOCKS_VERSION, NO_AUTHENTICATION));

  const [version, command, , addressType] = await reader.exactly(4);
  if (version !== SOCKS_VERSION || command !== CONNECT) return client.finish(reply(REPLY.unsupportedCommand));
  const upstream = await client.connect(await readTarget(reader, addressType), 'tunnel');
  stream.write(reply(REPLY.succeeded));
  upstream.relayTo(stream);
  upstream.relayFrom(stream, reader.release());
}

export function socksRefusal({ status }: Refusal): Buffer {
  if (status === 403) return reply(REPLY.notAllowed);
  return reply(status === 502 ? REPLY.unreachable : REPLY.failure);
}

async function readTarget(reader: Reader, addressType: number | undefined): Promise<Target> {
  const host = normalizeHost(await readHost(reader, addressType));
  const port = (await reader.exactly(2)).readUInt16BE();
  if (!host || port === 0) throw new Refusal(400, 'sandmux: the host or the port is malformed');
  return { host, port };
}

async function readHost(reader: Reader, addressType: number | undefined): Promise<string> {
  if (addressType === ADDRESS.ipv4) return (await reader.exactly(4)).join('.');
  if (addressType === ADDRESS.ipv6) return (await reader.exactly(16)).toString('hex').replace(/(.{4})(?!$)/g, '$1:');
  if (addressType === ADDRESS.name) return (await reader.exactly((await reader.exactly(1)).readUInt8())).toString();
  throw new Refusal(400, 'sandmux: the kind of address is unknown');
}

function reply(code: number): Buffer {
  return Buffer.of(SOCKS_VERSION, code, 0, ADDRESS.ipv4, 0, 0, 0, 0, 0, 0);
}
