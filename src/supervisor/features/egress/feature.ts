import { SandmuxError } from '../../../base/errors.ts';
import type { Feature, Supervised } from '../../core/feature.ts';
import { guardEgress } from './guard.ts';
import { PortForwarder } from './ports.ts';

/** The host's end of the bridge: the proxy, the host's ports and the published ports. */
export const egress: Feature = async (session) => {
  const { proxy, bridgedPorts, publishedPorts } = session.plan.network;
  if (!proxy) return refuseChanges(session);
  const guard = guardEgress(session, proxy);
  const ports = new PortForwarder();
  session.events.on('connection', (port, stream) => {
    if (port === proxy.port) guard.accept(stream);
    else if (bridgedPorts.includes(port)) ports.toHost(port, stream);
    else stream.destroy();
  });
  if (publishedPorts.length > 0) await publish(session, ports);
  return () => {
    ports.close();
    guard.close();
  };
};

async function publish(session: Supervised, forwarder: PortForwarder): Promise<void> {
  const ports = [];
  for (const port of session.plan.network.publishedPorts) {
    const host = await forwarder.publish(port, () => session.sandbox?.dial(port));
    ports.push({ sandbox: port, host });
    // Under `run` there is no list in which to look it up.
    if (session.name === undefined && host !== port) session.say(`port ${port} is at http://127.0.0.1:${host}`);
  }
  session.update({ ports });
}

function refuseChanges(session: Supervised): void {
  const refuse = (): never => {
    throw new SandmuxError(
      `${session.name} has an open network, so no host is checked`,
      'To choose its hosts, start it with a profile that has network = "restricted".',
    );
  };
  session.handle('allow', refuse);
  session.handle('deny', refuse);
}
