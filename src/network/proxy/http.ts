import { forwardBody } from './http-body.ts';
import { formatHead, MAX_HEAD_BYTES, parseHead, type PlainRequest } from './http-head.ts';
import type { Client } from './client.ts';
import type { Upstream } from './upstream.ts';

/**
 * Serves CONNECT and plain requests. Only requests are parsed: answers flow back untouched, and a client that keeps
 * its connection keeps the server's too, for as long as it asks for the same host.
 */
export async function serveHttp(client: Client): Promise<void> {
  const { reader, stream } = client;
  while ((await reader.peek()) !== undefined) {
    const request = parseHead(await reader.until('\r\n\r\n', MAX_HEAD_BYTES));
    if (request.kind === 'connect') {
      const upstream = await client.connect(request.target, 'tunnel');
      stream.write('HTTP/1.1 200 Connection established\r\n\r\n');
      upstream.relayTo(stream);
      return upstream.relayFrom(stream, reader.release());
    }
    const upstream = client.connectedTo(request.target) ?? (await connectPlain(client, request));
    const switched = request.upgrade && upstream.switchesProtocol();
    await upstream.send(formatHead(request, upstream.parent?.headers));
    await forwardBody(request.body, reader, (data) => upstream.send(data));
    if (await switched) return upstream.relayFrom(stream, reader.release());
  }
  client.endOfRequests();
}

async function connectPlain(client: Client, { target }: PlainRequest): Promise<Upstream> {
  const upstream = await client.connect(target, 'http');
  upstream.relayTo(client.stream);
  return upstream;
}
