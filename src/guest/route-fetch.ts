import type { Socket } from 'node:net';

interface Origin {
  hostname: string;
  port: string;
  protocol: string;
  servername?: string | null;
}

type Connector = (origin: Origin, done: (error: Error | null, socket?: Socket) => void) => void;
type AgentClass = new (options: { connect: Connector }) => object;

/** Where undici, the library behind `fetch`, keeps the dispatcher that all its copies share. */
const DISPATCHER_KEYS = ['undici.globalDispatcher.1', 'undici.globalDispatcher.2'].map((name) => Symbol.for(name));

/** Until the first call of `fetch` this loads nothing. */
export function routeFetch(): void {
  const plainFetch = globalThis.fetch as typeof globalThis.fetch | undefined;
  if (!plainFetch) return;
  let routed = false;
  globalThis.fetch = function fetch(input, init) {
    if (!routed) routeThroughProxy();
    routed = true;
    return plainFetch(input, init);
  };
}

function routeThroughProxy(): void {
  // Node loads undici on first use, and shows its `Agent` class only as the default dispatcher's constructor.
  void globalThis.Response;
  const globals = globalThis as Record<symbol, object | undefined>;
  for (const key of DISPATCHER_KEYS) {
    const Agent = globals[key]?.constructor;
    // Any other class is a proxy or a mock that the program has chosen.
    if (Agent?.name === 'Agent') globals[key] = new (Agent as AgentClass)({ connect });
  }
}

const connect: Connector = (origin, done) => void open(origin).then((socket) => done(null, socket), done);

async function open({ hostname, port, protocol, servername }: Origin): Promise<Socket> {
  const { connectFromInside } = await import('./tunnel-through-proxy.ts');
  const socket = await connectFromInside(hostname, Number(port) || (protocol === 'https:' ? 443 : 80));
  if (protocol !== 'https:') return socket;
  const { secure } = await import('./secure.ts');
  return secure(socket, hostname, servername ?? undefined);
}
