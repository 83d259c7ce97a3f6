import { parse as parseIni } from 'ini';
import { join } from 'node:path';
import type { Tree } from '../agents/home.ts';
import type { Provider } from '../agents/models.ts';
import { textAt, treeAt } from '../agents/tree.ts';
import { type Env, pickEnv } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { expandHome, shortenHome, userHome } from '../base/paths.ts';
import { findHostProgram } from '../base/programs.ts';
import { parseJson } from '../base/stored.ts';
import { readTextFile } from '../base/text-file.ts';
import { trustedRealPath } from '../base/writable-places.ts';
import { lookUp, type VariableSource } from './env-files.ts';

const AWS_KEYS = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];
const AZURE_KEYS = ['AZURE_CLIENT_SECRET', 'AZURE_CLIENT_ID', 'AZURE_TENANT_ID'];
const AWS_FILE = '.sandmux/aws-credentials';
const GOOGLE_FILE = '.sandmux/google-credentials.json';

/** The one identity that a cloud's SDK would find on the host, and nothing else of the user's cloud folders. */
export interface Account {
  /** Where it is from. Absent where there is none. */
  from?: string;
  keys?: Record<string, string>;
  variables?: Record<string, string>;
  /** For this session only, by path from the home. */
  files?: Record<string, string>;
  /** Where its tokens are issued. */
  hosts?: string[];
  warning?: string;
  /** The AWS CLI, by the profile whose keys are still to be had from it. */
  awsExports?: Record<string, string>;
}

interface AccountSituation {
  sources: VariableSource[];
  env: Env;
  /** The home's path inside. */
  home: string;
  writablePlaces: string[];
  /** What `exportAwsKeys` gave, by profile. */
  awsKeys?: Record<string, unknown>;
  /** The provider has a key, so only its region is wanted. */
  hasKey: boolean;
}

export function findAccount(provider: Provider, situation: AccountSituation): Account {
  if (provider.account === 'aws') return awsAccount(provider, situation);
  if (situation.hasKey) return {};
  return provider.account === 'google' ? googleAccount(situation) : azureAccount(situation);
}

function awsAccount({ awsProfile }: Provider, situation: AccountSituation): Account {
  const { sources, env, home } = situation;
  const name = awsProfile ?? lookUp(sources, 'AWS_PROFILE') ?? 'default';
  const read = (variable: string, usual: string): Tree =>
    parseIni(readTextFile(expandHome(lookUp(sources, variable) ?? usual, env)) ?? '');
  const profile = {
    ...treeAt(read('AWS_CONFIG_FILE', '~/.aws/config'), name === 'default' ? name : `profile ${name}`),
    ...treeAt(read('AWS_SHARED_CREDENTIALS_FILE', '~/.aws/credentials'), name),
  };
  const region = lookUp(sources, 'AWS_REGION') ?? lookUp(sources, 'AWS_DEFAULT_REGION') ?? textAt(profile, 'region');
  const variables = { AWS_REGION: region ?? 'us-east-1' };
  if (situation.hasKey) return { variables };
  const direct = awsProfile ? undefined : keysTogether(sources, AWS_KEYS);
  const account = direct ?? awsProfileKeys(name, profile, situation);
  if (!awsProfile || !account.keys) return { ...account, variables };
  // The agent's settings name the profile, so it must find one of that name.
  const lines = Object.entries(account.keys).map(([key, value]) => `${key.toLowerCase()} = ${value}\n`);
  return {
    ...account,
    variables: { ...variables, AWS_SHARED_CREDENTIALS_FILE: join(home, AWS_FILE) },
    files: { [AWS_FILE]: `[${name}]\n${lines.join('')}` },
  };
}

function awsProfileKeys(name: string, profile: Tree, situation: AccountSituation): Account {
  const { env, writablePlaces, awsKeys } = situation;
  const from = `the AWS profile "${name}"`;
  const named = (values: (string | undefined)[]): Record<string, string> =>
    pickEnv(Object.fromEntries(AWS_KEYS.map((key, index) => [key, values[index]])));
  const stored = named(AWS_KEYS.map((key) => textAt(profile, key.toLowerCase())));
  if (stored.AWS_ACCESS_KEY_ID && !profile.role_arn) return { from, keys: stored };
  if (!Object.keys(profile).some((key) => /^(sso_|role_arn|credential_process|login_session)/.test(key))) {
    return { warning: `There are no AWS keys, and ${from} has none. Set AWS_PROFILE or AWS_BEARER_TOKEN_BEDROCK.` };
  }
  // Single sign-on's token opens all of the user's accounts, so it stays on the host and only this role's keys go in.
  const aws = findHostProgram('aws', env, writablePlaces);
  if (!aws) return { warning: `The keys of ${from} are fetched with the AWS CLI. Install its version 2.` };
  const exported = awsKeys?.[name];
  if (!exported) return { from, awsExports: { [name]: aws } };
  const keys = named(['AccessKeyId', 'SecretAccessKey', 'SessionToken'].map((key) => textAt(exported, key)));
  const expiry = textAt(exported, 'Expiration');
  return {
    from,
    keys,
    warning: expiry && `The keys of ${from} expire at ${expiry}. Restart the session to renew them.`,
  };
}

export async function exportAwsKeys(aws: string, name: string, env: Env): Promise<unknown> {
  const args = ['configure', 'export-credentials', `--profile=${name}`];
  const { run } = await import('../base/run.ts');
  const result = await run(aws, args, { env, cwd: userHome(env), timeout: 60_000 });
  const exported = parseJson(result.stdout);
  if (result.failed || !textAt(exported, 'AccessKeyId')) {
    throw new SandmuxError(
      `the AWS profile "${name}" gave no keys: ${result.stderr.trim()}`,
      `Sign in, as with \`aws sso login --profile ${name}\`.`,
    );
  }
  return exported;
}

function googleAccount({ sources, env, home, writablePlaces }: AccountSituation): Account {
  const usual = join(env.CLOUDSDK_CONFIG || '~/.config/gcloud', 'application_default_credentials.json');
  const file = expandHome(lookUp(sources, 'GOOGLE_APPLICATION_CREDENTIALS') ?? usual, env);
  const real = trustedRealPath(file, writablePlaces);
  const content = real && readTextFile(real);
  const from = shortenHome(file, env);
  const hosts = ['oauth2', 'www', 'sts', 'iamcredentials'].map((name) => `${name}.googleapis.com`);
  if (!content)
    return {
      hosts,
      warning: `There are no Google credentials in ${from}. Run \`gcloud auth application-default login\`.`,
    };
  const project = ['GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT', 'GOOGLE_CLOUD_QUOTA_PROJECT'].map(
    (name) => [name, lookUp(sources, name)] as const,
  );
  return {
    from,
    hosts,
    variables: { ...pickEnv(Object.fromEntries(project)), GOOGLE_APPLICATION_CREDENTIALS: join(home, GOOGLE_FILE) },
    files: { [GOOGLE_FILE]: content },
  };
}

function azureAccount({ sources }: AccountSituation): Account {
  const account = keysTogether(sources, AZURE_KEYS);
  if (account) return { ...account, hosts: ['login.microsoftonline.com'] };
  return {
    warning: `The sign-in of \`az login\` stays on the host. Set the resource's key, or ${AZURE_KEYS.join(', ')}.`,
  };
}

/** All from the first source that has the first of them. */
function keysTogether(sources: VariableSource[], names: string[]): Account | undefined {
  const source = sources.find((candidate) => candidate.get(names[0] ?? ''));
  return (
    source && { from: source.title, keys: pickEnv(Object.fromEntries(names.map((name) => [name, source.get(name)]))) }
  );
}
