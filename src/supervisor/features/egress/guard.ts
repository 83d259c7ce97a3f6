import { describeError, SandmuxError } from '../../../base/errors.ts';
import { distFile } from '../../../base/paths.ts';
import { isLocalAddress } from '../../../network/address.ts';
import { formatDestination } from '../../../network/broker/grants.ts';
import { admit, cachingResolver, type Gate } from '../../../network/gate.ts';
import { describeTarget, formatTarget, isLocalName, type Target } from '../../../network/host.ts';
import { NetworkLog, readNetworkLog } from '../../../network/log.ts';
import type { ProxyPlan } from '../../../network/network-plan.ts';
import { parentProxies } from '../../../network/parent-proxy.ts';
import { matchHost, Policy } from '../../../network/policy.ts';
import type { Opener } from '../../../network/proxy/opened.ts';
import { EgressProxy } from '../../../network/proxy/proxy.ts';
import { blocked } from '../../../network/refusal.ts';
import { type HostSetName, isHostSet } from '../../../tools/host-sets.ts';
import type { Supervised } from '../../core/feature.ts';
import { type Answer, Approvals, HOLD_MS } from './approvals.ts';

export interface Guard {
  proxy: EgressProxy;
  close(): void;
}

/** A session's proxy, with the user's ways to change what it allows. */
export function guardEgress(session: Supervised, rules: ProxyPlan, opener?: Opener): Guard {
  const { network } = session.plan;
  const policy = new Policy({ ...network, ...rules });
  const log = openLog(session);
  const mayAsk = network.mode !== 'denied' && session.name !== undefined;
  const onAnswer = (target: Target, answer: Answer, set?: HostSetName): void | Promise<void> => {
    if (answer === 'save') return saveToProfile(session, set ?? formatTarget(target));
    return answer === 'allow' ? decide(allow, set ?? target.host, target.port) : decide(deny, target.host);
  };
  const approvals = new Approvals(session, onAnswer, HOLD_MS, rules.hostSets);
  const gate: Gate = {
    policy,
    log,
    resolve: cachingResolver(),
    parentFor: parentProxies(session.env),
    ask: async (target) => mayAsk && approvals.ask(target),
    refusal: (target, because) =>
      blocked(target, network.mode === 'denied' ? 'offline' : because, session.name, lentElsewhere(session, target)),
  };
  const proxy = new EgressProxy({ log, opener, admit: (target, traffic) => admit(gate, target, traffic) });
  const changes = (session.carried.hosts ??= []);
  for (const { isAllowed, pattern, port } of changes.splice(0)) {
    try {
      (isAllowed ? allow : deny)(pattern, port);
    } catch (error) {
      // A relaunch has the settings as they are now.
      if (!isAllowed) throw error;
      session.warn(`${pattern} is no longer allowed: ${describeError(error)}`);
    }
  }
  const decide = (change: typeof allow, pattern: string, port?: number): void => {
    change(pattern, port);
    session.events.emit('decided');
  };

  function allow(pattern: string, port?: number): void {
    checkAllowable(session, policy, pattern);
    // Of a set, the hosts that the user has denied stay so.
    const members = isHostSet(pattern)
      ? rules.hostSets[pattern].filter(({ host }) => !policy.staysDenied(host) && !isLocalAddress(host))
      : [{ host: pattern, port }];
    for (const member of members) policy.allow(member.host, member.port);
    const added = new Set(members.map(({ host }) => host));
    changes.push({ isAllowed: true, pattern, port });
    approvals.settle((target) => matchHost(added, target.host) !== undefined && policy.isListed(target));
  }

  function deny(pattern: string): void {
    for (const { host } of isHostSet(pattern) ? rules.hostSets[pattern] : [{ host: pattern }]) policy.deny(host);
    changes.push({ isAllowed: false, pattern });
    approvals.settle(({ host }) => policy.isDenied(host));
    proxy.disconnect(({ host }) => policy.isDenied(host));
  }

  session.handle('allow', (_client, pattern, port) => decide(allow, pattern, port ?? undefined));
  session.handle('deny', (_client, pattern) => decide(deny, pattern));
  return {
    proxy,
    close: () => {
      proxy.close();
      log.flush();
      if (session.name === undefined) reportBlocked(session, log, policy);
    },
  };
}

/** Allowing the host would not help a program that has the wrong scheme or port for a lent token. */
function lentElsewhere({ plan }: Supervised, { host }: Target): string {
  const grant = plan.broker?.grants.find(({ agent, hosts }) => !agent && hosts.some((place) => place.host === host));
  return grant ? `. ${grant.name} is lent only to its hosts: ${grant.hosts.map(formatDestination).join(', ')}` : '';
}

function openLog(session: Supervised): NetworkLog {
  const { filesDir } = session;
  try {
    return new NetworkLog(filesDir, filesDir ? readNetworkLog(filesDir) : []);
  } catch (error) {
    session.warn(`the network log is not kept: ${describeError(error)}`);
    return new NetworkLog(undefined);
  }
}

function checkAllowable({ name, plan }: Supervised, policy: Policy, pattern: string): void {
  if (plan.network.mode === 'denied') {
    throw new SandmuxError(
      `${name} has network = "denied", which allows no host`,
      'Start it with a profile that has network = "restricted" or "public".',
    );
  }
  if (isLocalName(pattern)) {
    throw new SandmuxError(
      `inside a sandbox, ${pattern} is its own loopback`,
      'To reach a port of the host, add it to host_ports and restart the session.',
    );
  }
  if (policy.staysDenied(pattern)) {
    throw new SandmuxError(
      `${pattern} is denied, and a denial wins`,
      'Take it out of denied_domains and restart the session, or allow the same pattern that you denied.',
    );
  }
}

/** The command does it, so that no supervisor has to hold the code that edits settings. */
async function saveToProfile({ plan, env }: Supervised, entry: string): Promise<void> {
  const args = [distFile('sandmux.js'), 'allow', '--save', '--', plan.id, entry];
  const { run } = await import('../../../base/run.ts');
  const { failed, stderr, shortMessage } = await run(process.execPath, args, { env });
  if (failed) throw new SandmuxError(stderr.replace(/^sandmux: /, '').trim() || String(shortMessage));
}

/** `run` has no inbox, and most programs hide a proxy's reason. */
function reportBlocked(session: Supervised, log: NetworkLog, policy: Policy): void {
  const isQuiet = (target: Target): boolean => {
    const verdict = policy.judge(target);
    return !verdict.allowed && verdict.because === 'quiet';
  };
  const hosts = log.entries.filter((entry) => entry.outcome === 'refused' && !isQuiet(entry)).map(describeTarget);
  if (hosts.length === 0) return;
  const names = [...new Set(hosts)];
  const list = names.slice(0, 5).join(', ') + (names.length > 5 ? ' and more' : '');
  session.say(`the ${session.plan.network.mode} network of profile ${session.plan.profile} blocked ${list}`);
}
