import { Agent } from 'node:http';
import type { Socket } from 'node:net';
import { OWN_HOSTS } from './proxy-names.ts';

const TUNNEL = Symbol('tunnel');

interface Options {
  host?: string;
  port?: number | string;
  socketPath?: string;
  socket?: Socket;
  lookup?: unknown;
  [TUNNEL]?: Socket;
}

/** The parts of Node's agents that its types leave out. That of `https` inherits `createSocket`. */
interface OpenAgent {
  options?: { proxyEnv?: unknown; lookup?: unknown };
  createSocket(this: OpenAgent, request: unknown, options: Options, done: (error: Error | null) => void): void;
  createConnection(this: OpenAgent, options: Options, ...rest: unknown[]): unknown;
}

/** Has every ordinary agent of `http` and `https` connect through a tunnel. */
export function routeHttp(): void {
  const agent = Agent.prototype as unknown as OpenAgent;
  const { createSocket, createConnection } = agent;
  agent.createConnection = function (options, ...rest) {
    return options[TUNNEL] ?? createConnection.call(this, options, ...rest);
  };
  agent.createSocket = function (request, options, done) {
    if (!leavesSandbox(options) || !isOrdinary(this, agent)) return createSocket.call(this, request, options, done);
    void import('./tunnel-through-proxy.ts')
      .then(({ connectFromInside }) => connectFromInside(options.host ?? '', Number(options.port)))
      .then((socket) => createSocket.call(this, request, { ...options, socket, [TUNNEL]: socket }, done))
      .catch(done);
  };
}

/** An agent keeps a closed connection's options for its next one, so a tunnel among them is no choice of the program's. */
function leavesSandbox({ host = 'localhost', socketPath, socket, lookup, [TUNNEL]: tunnel }: Options): boolean {
  const isOwn = OWN_HOSTS.includes(host) || /^(127\.|::(ffff:127\.|$))|\.localhost$/.test(host);
  return !isOwn && !socketPath && !lookup && socket === tunnel;
}

/** Any other connects in a way of its own, as a proxy agent or a mock does. */
function isOrdinary({ createConnection, options }: OpenAgent, plain: OpenAgent): boolean {
  if (options?.proxyEnv || options?.lookup) return false;
  if (createConnection === plain.createConnection) return true;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- an import would load TLS into every Node
  const https = require('node:https') as { Agent: { prototype: OpenAgent } };
  return createConnection === https.Agent.prototype.createConnection;
}
