import type { Agent } from '../../agents/agent.ts';
import type { Env } from '../../base/env.ts';
import { shortenHome } from '../../base/paths.ts';
import type { Source } from '../../credentials/cfg.ts';
import { chooseCredentials, type Credentials, signedInProviders } from '../../credentials/choose.ts';
import type { Account } from '../../credentials/cloud-accounts.ts';
import { envFiles } from '../../credentials/env-files.ts';
import { homeFile, type HomeFile } from '../../credentials/files.ts';
import { DEFAULT_SET, listSets } from '../../credentials/sets.ts';
import type { Own } from '../../home/own/settings.ts';
import type { Context, Plan } from '../plan.ts';
import { findAccounts } from './accounts.ts';
import { describeAddresses, lacksHosts } from './addresses.ts';
import { plainVariables, type UserAgent } from './own.ts';

/** All that one agent gets from the user's machine. Plain data, with its secrets and no other's. */
export interface ChosenAgent {
  name: string;
  own: OwnSetUp;
  /** Those that are neither keys nor base URLs. */
  variables: Record<string, string>;
  credentials: Credentials;
  accounts: Account[];
  /** Set where it needs a key or a sign-in, and has none. */
  lacksCredentials: boolean;
  warnings: string[];
}

export interface OwnSetUp extends Pick<Own, 'settings' | 'prompt' | 'distrustedIn' | 'warnings'> {
  files: Record<string, HomeFile>;
  /** The setting that forbids it, if one does. */
  yoloForbiddenBy?: string;
}

export async function chooseFor(user: UserAgent, plan: Plan, source: Source, context: Context): Promise<ChosenAgent> {
  const { agent, own, sources, providers } = user;
  const { env } = context;
  const exported = source.exported.files;
  const credentials = chooseCredentials(agent, providers, { variables: sources, exported, set: source.set, env });
  const { accounts, choices } = await findAccounts(plan, user, credentials.choices, context);
  const needsCredentials = isSignInExpected(agent, plan, source);
  return {
    name: agent.name,
    own: {
      ...{ settings: own.settings, prompt: own.prompt, distrustedIn: own.distrustedIn, warnings: own.warnings },
      files: Object.fromEntries(Object.entries(own.files).map(([path, content]) => [path, homeFile(content)])),
      yoloForbiddenBy: agent.ownSettings.forbidsYolo?.(own.effective),
    },
    variables: plainVariables(user),
    credentials: { ...credentials, choices },
    accounts,
    lacksCredentials: needsCredentials && !isServed(credentials),
    warnings: [
      ...describeAddresses(agent, choices),
      ...(needsCredentials ? signInWarnings(agent, credentials, source, env) : []),
      ...lacksHosts(agent, choices),
    ],
  };
}

function isSignInExpected(agent: Agent, plan: Plan, source: Source): boolean {
  const isAskedFor = plan.agent === agent.name || plan.settings.agents.includes(agent.name);
  const exportsSettings = Object.keys(agent.home.settings).some((path) => path in source.exported.files);
  const takesNone = agent.signIn.keyVariables.length + agent.signIn.signsIn === 0;
  return isAskedFor && !source.pending && !exportsSettings && !takesNone;
}

/** A cloud account has warnings of its own, and a provider with no key variable needs none. */
function isServed(credentials: Credentials): boolean {
  const hasOne = credentials.choices.some(
    ({ key, usesSignIn, address, provider }) =>
      key ?? (usesSignIn || provider.account !== undefined || (provider.keyVariables.length === 0 && address)),
  );
  return hasOne || signedInProviders(credentials).length > 0;
}

function signInWarnings(agent: Agent, credentials: Credentials, source: Source, env: Env): string[] {
  const isNamed = source.set !== DEFAULT_SET;
  const login = `\`sandmux login ${agent.name}${isNamed ? ` --credentials ${source.set}` : ''}\``;
  if (!isServed(credentials)) {
    const [first] = credentials.choices;
    const key =
      credentials.choices
        .flatMap(({ provider }) => provider.keyVariables)
        .slice(0, 2)
        .join(' or ') || 'a key';
    const place = `${key} in ${shortenHome(envFiles(env)[0], env)}`;
    const canSignIn = agent.signIn.login.args.length > 0;
    const cure =
      first?.isPair && !agent.entry.base_url
        ? `Its base URL takes only its own key: pass that with -e ${first.provider.keyVariables.at(-1)}=….`
        : canSignIn
          ? `Run ${login}, or put ${place}.`
          : `Put ${place}.`;
    return [`${agent.title} has no credentials. ${cure}`];
  }
  const lacksAgent = isNamed && !listSets(env, agent.signIn.owner).includes(source.set);
  return lacksAgent
    ? [`The set "${source.set}" has no sign-in for ${agent.title}, so your usual key is used. Run ${login}.`]
    : [];
}
