import { fileContent } from '../../credentials/files.ts';
import { tokensOf } from '../../credentials/token-file.ts';
import { MIN_SECRET_LENGTH } from '../../home/ledger.ts';
import { type BrokerPlan, providerAt, type SignInPlan } from '../../network/broker/grants.ts';
import { withHomePlan } from '../home-files.ts';
import { type AgentSecrets, type Plan, withWarnings } from '../plan.ts';
import { conceal, passedNames } from './conceal.ts';

type Lending = Plan & { broker: BrokerPlan };

/** Takes the agents' keys and sign-ins out of the sandbox, and says of any that must go in why it does. */
export function hideAgentKeys(start: Lending, all: AgentSecrets[], obstacle: string | undefined): Lending {
  const passed = passedNames(start).map((name) => start.env[name] ?? '');
  const isPassed = (secret: string): boolean =>
    passed.some((text) => text === secret || (secret.length >= MIN_SECRET_LENGTH && text.includes(secret)));
  const obstacleOf = ({ agent }: AgentSecrets): string | undefined =>
    obstacle ??
    (start.agent === agent && start.hasOwnCommand ? `agents.${agent}.command starts another program` : undefined);
  const usesRealKey = (one: AgentSecrets): boolean =>
    one.accounts.length > 0 || one.keys.some(({ value }) => isPassed(value));

  const blocked = all.filter(obstacleOf);
  const needed = new Set(blocked.flatMap(({ keys }) => keys.map(({ value }) => value)));
  const served = all.filter((one) => !obstacleOf(one));
  const grants = served.flatMap(({ keys }) => keys).filter(({ value }) => !isPassed(value) && !needed.has(value));
  let plan = conceal(
    start,
    grants.map(({ value }) => value),
    start.broker.salt,
  );

  const signIns = served.filter((one) => !usesRealKey(one) || hasSignIn(one)).flatMap((one) => signInsOf(plan, one));
  const isLent = (path: string): boolean => signIns.some((signIn) => signIn.path === path);
  plan = withHomePlan(plan, {
    files: Object.fromEntries(Object.entries(plan.homePlan?.files ?? {}).filter(([path]) => !isLent(path))),
    shared: plan.homePlan?.shared.filter(({ path }) => !isLent(path)) ?? [],
  });
  const warnings = [
    ...blocked
      .filter((one) => one.keys.length > 0 || hasSignIn(one))
      .map((one) => getsReal(one, 'your real key', obstacleOf(one))),
    ...served.flatMap((one) => [...describeUnhidden(one, signIns), ...one.distrusted.map(describeDistrusted)]),
  ];
  const brokered = served.filter(
    (one) =>
      describeUnhidden(one, signIns).length === 0 &&
      !one.keys.some(({ value }) => isPassed(value) || needed.has(value)),
  );
  const broker = { ...start.broker, grants: [...start.broker.grants, ...grants], signIns };
  return { ...withWarnings(plan, ...new Set(warnings)), broker, brokered: brokered.map(({ agent }) => agent) };
}

/** The credentials of an agent that the broker serves, for which it cannot stand in. */
function describeUnhidden(one: AgentSecrets, signIns: SignInPlan[]): string[] {
  return [
    ...one.accounts.map((from) =>
      getsReal(one, `the real credentials from ${from}`, 'it signs its requests with them'),
    ),
    ...unknownProviders(signIns, one).map((id) =>
      getsReal(one, `your real key for ${id}`, "sandmux does not know that provider's hosts"),
    ),
    ...(isSealed(one) ? [getsReal(one, 'your real sign-in', 'it keeps that encrypted')] : []),
  ];
}

function describeDistrusted(url: string): string {
  return `${url} gets no key, because only the project's settings name it. If you trust it, list it in allowed_domains or host_ports.`;
}

function getsReal({ title }: AgentSecrets, what: string, why = ''): string {
  return `${title} gets ${what}, because ${why}.`;
}

function isSealed({ sealedFile, signInFiles }: AgentSecrets): boolean {
  return sealedFile !== undefined && sealedFile in signInFiles;
}

function hasSignIn({ signInFiles }: AgentSecrets): boolean {
  return Object.keys(signInFiles).length > 0;
}

/** Also the files that it does not have yet, since it may sign in while it runs. */
function signInsOf({ homePlan }: Plan, one: AgentSecrets): SignInPlan[] {
  return one.signInPaths.map((path) => {
    const file = homePlan?.files[path];
    const shared = homePlan?.shared.find((candidate) => candidate.path === path);
    const text = file ? fileContent(file).toString() : one.signInFiles[path];
    return { agent: one.agent, path, text, shared, providers: one.providers };
  });
}

function unknownProviders(signIns: SignInPlan[], { agent }: AgentSecrets): string[] {
  return signIns
    .filter((signIn) => signIn.agent === agent)
    .flatMap((signIn) =>
      tokensOf({ name: signIn.path, text: signIn.text ?? '' }).filter(({ path }) => !providerAt(signIn, path)),
    )
    .map(({ path }) => path[0] ?? '');
}
