import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Attempt } from '../../guest/probe-tasks.ts';
import { type Check, runChecks } from './attempts.ts';
import type { Bench, Finding } from './bench.ts';

interface Greeter {
  port: number;
  reached(): boolean;
  close(): void;
}

const LOOPBACK = '127.0.0.1';
export const BLOCKED = /^sandmux blocked/;

/** Tries the network against servers on the host's loopback, one of which it adds to the profile's list. */
export async function probeNetwork(bench: Bench): Promise<Finding[]> {
  const { settings } = bench.base;
  if (settings.network === 'open') {
    return [{ promise: 'the network is filtered', result: 'unenforced', detail: 'the profile has network = "open"' }];
  }
  const servers = await Promise.all([greeter(), greeter(), greeter(), greeter()]);
  const [listed, unlisted, direct, shared] = servers;
  const usesLists = settings.network !== 'denied';
  const isPublic = settings.network === 'public';
  const sharesPorts = settings.host_ports.length > 0;
  const anotherHost: Check = {
    promise: 'another host is refused',
    attempt: { do: 'connect', host: 'unlisted.invalid', port: 443, by: 'proxy' },
    works: false,
    refusal: BLOCKED,
  };
  const checks: Check[] = [
    reach(usesLists ? 'an allowed host is reached' : 'even a listed host is refused', listed, 'proxy', usesLists),
    ...(isPublic ? [] : [anotherHost]),
    reach(isPublic ? "the host's loopback is refused" : 'another port is refused', unlisted, 'proxy', false),
    reach('a direct connection fails', direct, 'direct', false),
    ...(sharesPorts ? [reach('a host port is reached', shared, 'direct', true)] : []),
  ];
  try {
    return await runChecks(bench, checks, {
      allowed_domains: [...settings.allowed_domains, LOOPBACK],
      denied_domains: settings.denied_domains.filter((pattern) => pattern !== LOOPBACK),
      allowed_ports: [listed.port],
      host_ports: sharesPorts ? [shared.port] : [],
    });
  } finally {
    for (const server of servers) server.close();
  }
}

function reach(promise: string, server: Greeter, by: 'proxy' | 'direct', works: boolean): Check {
  const attempt: Attempt = { do: 'connect', host: LOOPBACK, port: server.port, by };
  return { promise, attempt, works, happened: server.reached, refusal: by === 'proxy' ? BLOCKED : undefined };
}

async function greeter(): Promise<Greeter> {
  let reached = false;
  const server = createServer((socket) => {
    reached = true;
    socket.on('error', () => undefined).end('hello');
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  return { port: (server.address() as AddressInfo).port, reached: () => reached, close: () => server.close() };
}
