import { basename, dirname, join } from 'node:path';
import { describeError } from '../../../base/errors.ts';
import { Folder } from '../../../base/folder.ts';
import { watchPath } from '../../../base/watch-path.ts';
import { ramHome } from '../../../home/plan.ts';
import { Broker } from '../../../network/broker/broker.ts';
import { type BrokerPlan, destinationsOf } from '../../../network/broker/grants.ts';
import { usersAuthorities, writeTrustFiles } from '../../../network/broker/trust.ts';
import type { Supervised } from '../../core/feature.ts';
import { SIGN_IN_ONLY_IN_RAM } from '../home/sign-ins.ts';
import { reportRefusals } from './refusals.ts';
import { Renewals } from './renewals.ts';
import { SessionVault } from './vault.ts';

export interface RunningBroker {
  broker: Broker;
  /** Waits for a refresh that is under way, and saves a sign-in that the agent has just made. */
  close(): Promise<void>;
}

/** Makes the session's certificate authority, and gives the agents their credential files with placeholders. */
export function startBroker(session: Supervised, plan: BrokerPlan): RunningBroker {
  const { runDir, brokered = [] } = session.plan;
  const warn = (error: unknown): void => session.warn(`Could not save the agent's sign-in: ${describeError(error)}`);
  // The set has the latest tokens, unless the user has signed out of it during a hibernation.
  const signIns = plan.signIns.map((one) => ({ ...one, text: session.carried.signIns?.[one.path] ?? one.text }));
  const renewals = new Renewals(session);
  const around = { env: session.env, ram: new Folder(ramHome(runDir)), warn };
  const vault = new SessionVault({ ...plan, signIns }, around, (request) => renewals.ask(request));
  const broker = new Broker({
    destinations: destinationsOf(plan),
    vault,
    authorities: () => usersAuthorities(plan.certificateFiles),
    overrule: reportRefusals(session),
    onExchange: (exchange) =>
      brokered.some((name) => name === exchange.agent) && session.events.emit('exchange', exchange),
  });
  writeTrustFiles(runDir, plan.certificateFiles, broker.authority.certificate);

  // Setting TLS up takes 60 ms. An agent calls its provider before it shows its prompt, but needs longer to get there.
  const first = destinationsOf(plan).find(({ plain }) => !plain);
  if (session.plan.agent && first)
    session.events.once('started', () => setTimeout(() => broker.warmUp(first.host), 20).unref());

  const onChange = (file: string, work: () => unknown): (() => void) =>
    watchPath(dirname(file), (name) => {
      if (name === null || name === basename(file)) Promise.resolve().then(work).catch(warn);
    });
  const stops = vault.files.flatMap((file) => [
    onChange(join(ramHome(runDir), file.plan.path), () => vault.adopt(file)),
    ...(file.plan.shared ? [onChange(file.plan.shared.store, () => file.catchUp())] : []),
  ]);
  session.events.on('hibernating', (reasons) => {
    if (vault.files.some((file) => file.isOnlyInRam)) reasons.push(SIGN_IN_ONLY_IN_RAM);
  });
  const close = async (): Promise<void> => {
    renewals.close();
    for (const stop of stops) stop();
    for (const file of vault.files) await vault.adopt(file).then(() => file.settled);
    if (session.isAsleep)
      for (const file of vault.files) (session.carried.signIns ??= {})[file.plan.path] = file.current.text;
  };
  return { broker, close };
}
