import { randomUUID } from 'node:crypto';
import { agentOf } from '../../agents/table.ts';
import { mountAt } from '../../base/mounts.ts';
import { destinationsOf } from '../../network/broker/grants.ts';
import { TRUST_INSIDE, trustDir, trustFilesIn } from '../../network/broker/trust.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { tools } from '../../tools/table.ts';
import { hideAgentKeys } from '../keys/agents.ts';
import { passedNames } from '../keys/conceal.ts';
import { brokerObstacle } from '../keys/obstacles.ts';
import { lendSecrets } from '../keys/secrets.ts';
import { type Plan, type Stage, withEnv, withMounts, withWarnings } from '../plan.ts';

/** Gives the sandbox placeholders in place of keys and lent tokens, and the broker the real values. */
export const hideKeys: Stage = async ({ agentSecrets = [], ...start }, context) => {
  const { hide_keys, secrets } = start.settings;
  const toHide = hide_keys ? agentSecrets : [];
  const onHost = hide_keys && !isSandboxed(start) && agentOf(start)?.title;
  const warned = withWarnings(start, ...(onHost ? [`${onHost} gets your real key, because it runs on the host.`] : []));
  if (toHide.length + Object.keys(secrets).length === 0) return warned;

  const [salt, obstacle] = [randomUUID(), brokerObstacle(start, context.env)];
  const { plan: lending, grants } = await lendSecrets(warned, salt, context, obstacle);
  const broker = { salt, grants, signIns: [], certificateFiles: [] };
  const plan = hideAgentKeys({ ...lending, broker }, toHide, obstacle);
  return destinationsOf(plan.broker).length > 0 ? plan : { ...plan, broker: undefined };
};

/** Has the sandbox's programs trust the session's authority, besides all that the user trusts. */
export const trustBroker: Stage = (plan) => {
  if (!plan.broker) return plan;
  const certificateFiles = [...new Set([...(plan.tools?.certificateFiles ?? []), ...passedCertificates(plan)])];
  const inside = trustFilesIn(TRUST_INSIDE);
  const variables = Object.values(tools).map((tool) => tool.trust?.(inside, certificateFiles.length > 0));
  return withMounts(variables.reduce(withEnv, { ...plan, broker: { ...plan.broker, certificateFiles } }), {
    source: trustDir(plan.runDir),
    target: TRUST_INSIDE,
    writable: false,
  });
};

/** The files on the host that variables such as `-e SSL_CERT_FILE=…` name inside. */
function passedCertificates(plan: Plan): string[] {
  const namesCertificates = (name: string): boolean =>
    Object.values(tools).some(({ settings }) => settings?.variables?.test(name) && settings.certificate?.test(name));
  return passedNames(plan)
    .filter(namesCertificates)
    .flatMap((name) => plan.env[name] ?? [])
    .map((inside) => {
      const mount = mountAt(plan, inside);
      return mount ? mount.source + inside.slice(mount.target.length) : inside;
    });
}
