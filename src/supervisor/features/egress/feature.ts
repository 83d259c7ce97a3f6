import { SandmuxError } from '../../../base/errors.ts';
import { destinationsOf } from '../../../network/broker/grants.ts';
import { isLoopback, type Target } from '../../../network/host.ts';
import { TRAITS } from '../../../runtimes/traits.ts';
import type { Cleanup, Feature, Supervised } from '../../core/feature.ts';
import { type Guard, guardEgress } from './guard.ts';
import { PortForwarder } from './ports.ts';

/** The host's end of the bridge: the proxy with its broker, the host's ports and the published ports. */
export const egress: Feature = async (session) => {
  const { broker: lending, network } = session.plan;
  const running = lending && (await import('../broker/start.ts')).startBroker(session, lending);
  const places = lending ? destinationsOf(lending) : [];
  let close: Cleanup | undefined;
  if (network.proxy) close = await serveBridge(session, guardEgress(session, network.proxy, running?.broker), places);
  else {
    refuseChanges(session);
    session.handle('publish', (_client, port) => publishOpen(session, port));
    for (const port of network.publishedPorts) publishOpen(session, port);
    if (running) close = await (await import('./open-network.ts')).serveOpenNetwork(session, running.broker, places);
  }
  return async () => {
    await running?.close();
    await close?.();
  };
};

async function serveBridge(session: Supervised, guard: Guard, brokered: Target[]): Promise<Cleanup> {
  const { proxy, bridgedPorts, publishedPorts } = session.plan.network;
  const ports = new PortForwarder();
  session.events.on('connection', (port, stream) => {
    const opened = brokered.find((target) => target.port === port && isLoopback(target));
    if (port === proxy?.port) guard.proxy.accept(stream);
    else if (!bridgedPorts.includes(port)) stream.destroy();
    else if (opened) guard.proxy.acceptOpened(stream, opened);
    else ports.toHost(port, stream);
  });
  let last: Promise<unknown> = Promise.resolve();
  // One at a time, so that two requests for a port get one listener.
  session.handle('publish', (_client, port) => {
    const published = last.then(() => publish(session, ports, port));
    last = published.catch(() => undefined);
    return published;
  });
  for (const port of publishedPorts) await publish(session, ports, port);
  return () => {
    ports.close();
    guard.close();
  };
}

/** Resolves with the host's port. */
async function publish(session: Supervised, forwarder: PortForwarder, port: number): Promise<number> {
  const earlier = session.state.ports.find(({ sandbox }) => sandbox === port);
  if (earlier) return earlier.host;
  if (session.plan.network.bridgedPorts.includes(port)) {
    throw new SandmuxError(
      `port ${port} cannot be published, because inside the sandbox it leads to the host`,
      'Have the server inside listen on another port.',
    );
  }
  // On a shared loopback that port has to stay free for the server inside.
  const wanted = TRAITS[session.plan.runtime].sharesLoopback ? 0 : port;
  const host = await forwarder.publish(wanted, () => session.sandbox?.dial(port));
  session.update({ ports: [...session.state.ports, { sandbox: port, host }] });
  // Under `run` there is no list in which to look it up.
  if (session.name === undefined && host !== port) session.say(`port ${port} is at http://127.0.0.1:${host}`);
  return host;
}

/** An open network is the host's own. At a site the laptop still has to carry the port, so the state names it. */
function publishOpen(session: Supervised, port: number): number {
  const { ports } = session.state;
  if (session.env.SANDMUX_SITE_DIR && !ports.some(({ sandbox }) => sandbox === port))
    session.update({ ports: [...ports, { sandbox: port, host: port }] });
  return port;
}

function refuseChanges(session: Supervised): void {
  const refuse = (): never => {
    throw new SandmuxError(
      `${session.name} has an open network, so no host is checked`,
      'To choose its hosts, start it with a profile that has network = "restricted" or "public".',
    );
  };
  session.handle('allow', refuse);
  session.handle('deny', refuse);
}
