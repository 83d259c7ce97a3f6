import { once } from 'node:events';
import type { Agent, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { errorCode } from '../../base/errors.ts';
import { describeTarget, formatTarget, isAddress, type Target } from '../host.ts';
import { Refusal } from '../refusal.ts';
import { dial, type Dialling, reach, type Route, tunnelThroughParent } from './dial.ts';
import { MAX_HEAD_BYTES } from './upstream.ts';

/** Loaded at the first request, since it would cost every start some milliseconds. */
export const http = (): typeof import('node:http') => process.getBuiltinModule('node:http');

/** A server to which requests are passed on one at a time, over one connection for as long as that lasts. */
export class Origin {
  readonly isSecure: boolean;
  /** What `Host` says. */
  readonly authority: string;
  private readonly agent: Agent;
  private readonly sockets = new Set<Socket>();
  private count = (): void => undefined;

  /** With `trust`, it speaks TLS and accepts only certificates from those authorities. */
  constructor(
    readonly target: Target,
    private readonly route: Route,
    private readonly dialling: Dialling,
    private readonly trust?: SecureContext,
  ) {
    this.isSecure = trust !== undefined;
    this.authority = formatTarget(target).replace(trust ? /:443$/ : /:80$/, '');
    this.agent = Object.assign(new (http().Agent)({ keepAlive: true, maxSockets: 1 }), {
      createConnection: (_: unknown, done: (error: unknown, socket?: unknown) => void): void =>
        void this.connect(this.isSecure).then((socket) => done(null, socket), done),
    });
  }

  /** Resolves when the answer begins. */
  async request(
    method: string | undefined,
    path: string,
    headers: string[],
    body: Readable,
    signal?: AbortSignal,
  ): Promise<IncomingMessage> {
    const parent = this.isSecure ? undefined : this.route.parent;
    const outgoing = http().request({
      ...{ agent: this.agent, signal, method, maxHeaderSize: MAX_HEAD_BYTES },
      path: parent ? `http://${this.authority}${path}` : path,
      headers: ['Host', this.authority, ...(parent?.headers ?? []), ...headers],
    });
    body.pipe(outgoing.on('error', () => undefined));
    const [answer] = (await once(outgoing, 'response').catch((error: unknown) => {
      throw signal?.reason ?? error;
    })) as [IncomingMessage];
    return answer.once('close', this.count).pause().on('data', this.count);
  }

  /** A new connection. A parent proxy takes plain requests as they are, and anything else only in a tunnel. */
  async connect(isTunnel: boolean): Promise<Socket> {
    const { target, route } = this;
    const plain = dial(target, route);
    this.sockets.add(plain.once('close', () => this.sockets.delete(plain)));
    let socket = plain;
    const meter = await reach(plain, target, route, this.dialling, async () => {
      if (isTunnel) await tunnelThroughParent({ socket: plain, readHead: () => readHead(plain) }, target, route);
      if (this.trust) socket = await secure(plain, target, this.trust);
    });
    let [sent, received] = [0, 0];
    this.count = () => {
      meter(socket.bytesWritten - sent, socket.bytesRead - received);
      [sent, received] = [socket.bytesWritten, socket.bytesRead];
    };
    return socket.once('close', this.count);
  }

  /** The same server, on a connection that does not end with this one's. */
  another(): Origin {
    return new Origin(this.target, this.route, this.dialling, this.trust);
  }

  close(): void {
    this.agent.destroy();
    for (const socket of this.sockets) socket.destroy();
    this.dialling.log.saveSoon();
  }
}

function secure(plain: Socket, target: Target, secureContext: SecureContext): Promise<Socket> {
  const { host } = target;
  const socket = process.getBuiltinModule('node:tls').connect({
    ...{ socket: plain, host, secureContext, servername: isAddress(host) ? undefined : host },
    // Stated, or NODE_TLS_REJECT_UNAUTHORIZED in the caller's environment would decide.
    rejectUnauthorized: true,
  });
  return new Promise((resolve, reject) => {
    const fail = (error?: unknown): void => {
      const cure = 'If it has its own certificate authority, the user can name that in NODE_EXTRA_CA_CERTS';
      reject(new Refusal(502, `sandmux could not verify ${describeTarget(target)}: ${errorCode(error)}. ${cure}`));
    };
    socket.on('error', fail).once('close', fail);
    socket.once('secureConnect', () => resolve(socket));
  });
}

/** The client speaks first in such a tunnel, so nothing follows the head. */
function readHead(socket: Socket): Promise<string | undefined> {
  let head = '';
  return new Promise((resolve) => {
    const take = (chunk: Buffer): void => {
      head += chunk.toString('latin1');
      if (!head.includes('\r\n\r\n') && head.length <= MAX_HEAD_BYTES) return;
      socket.off('data', take);
      resolve(head);
    };
    socket.on('data', take).once('close', () => resolve(undefined));
  });
}
