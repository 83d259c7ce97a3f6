import { connect, type Socket } from 'node:net';
import { OWN_HOSTS, PROXY_PORT_VARIABLE } from './proxy-names.ts';

/** Connects from inside a sandbox as a program that honours the proxy variables would. A refusal is the error's message. */
export function connectFromInside(host: string, port: number): Promise<Socket> {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  const proxy = sessionProxy();
  return !proxy || proxy.direct.includes(bare)
    ? connectDirectly(bare, port)
    : tunnel(proxy.port, bare, port, proxy.account);
}

/** Under an open network there is one only for the broker, and it takes a password. */
export function sessionProxy(): { port: number; direct: string[]; account?: string } | undefined {
  const { [PROXY_PORT_VARIABLE]: port, https_proxy = '', no_proxy = '' } = process.env;
  if (Number(port)) return { port: Number(port), direct: OWN_HOSTS };
  const [, account, openPort] = /^http:\/\/(sandmux:\w+)@127\.0\.0\.1:(\d+)$/.exec(https_proxy) ?? [];
  return account ? { port: Number(openPort), direct: no_proxy.split(','), account } : undefined;
}

export function connectDirectly(host: string, port: number): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect({ host, port, noDelay: true }, () => resolve(socket)).on('error', reject);
  });
}

export async function tunnel(proxyPort: number, host: string, port: number, account?: string): Promise<Socket> {
  const socket = await connectDirectly('127.0.0.1', proxyPort);
  const authority = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const password = account ? `Proxy-Authorization: Basic ${btoa(account)}\r\n` : '';
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${password}\r\n`);
  const [, status, reason] = /^\S+ (\d+) (.*)/.exec(await readHead(socket)) ?? [];
  if (status === '200') return socket;
  socket.destroy();
  throw new Error(reason ?? "sandmux's proxy closed the connection");
}

/** Leaves what follows the head, such as an ssh server's greeting, to be read by the next reader. */
function readHead(socket: Socket): Promise<string> {
  return new Promise((resolve) => {
    let received = Buffer.alloc(0);
    const read = (): void => {
      const chunk = socket.read() as Buffer | null;
      if (chunk) received = Buffer.concat([received, chunk]);
      const end = received.indexOf('\r\n\r\n');
      if (end < 0) return;
      socket.off('readable', read);
      if (end + 4 < received.length) socket.unshift(received.subarray(end + 4));
      resolve(received.toString('latin1', 0, end));
    };
    socket.on('readable', read).once('close', () => resolve(''));
  });
}
