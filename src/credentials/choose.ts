import type { Agent } from '../agents/agent.ts';
import { isTree } from '../agents/home.ts';
import type { Provider } from '../agents/models.ts';
import { userPath } from '../agents/user-paths.ts';
import type { Env } from '../base/env.ts';
import { shortenHome } from '../base/paths.ts';
import { parseJson } from '../base/stored.ts';
import { readBoundedFile } from '../base/text-file.ts';
import { chooseKey, firstFreeKey, type KeyChoice, secretFor, type SignInOffer } from './choose-key.ts';
import type { VariableSource } from './env-files.ts';
import { fileContent, homeFile, type HomeFile, isWhole, type SharedFile } from './files.ts';
import { DEFAULT_SET, readSignIn, storeFile } from './sets.ts';
import { withKeyUnsealed } from './unseal.ts';

/** Where credentials can come from. */
interface Sources {
  /** In the order in which they are preferred. */
  variables: VariableSource[];
  /** The files that `cfg` exported. */
  exported: Record<string, HomeFile>;
  set: string;
  env: Env;
}

/** What one agent signs in with. */
export interface Credentials {
  /** Keys and other secrets, by variable. */
  keys: Record<string, string>;
  /** Base URLs, by variable. */
  urls: Record<string, string>;
  /** Every credential file that it will find, wherever that comes from. */
  files: Record<string, HomeFile>;
  shared: SharedFile[];
  /** One for each provider. */
  choices: KeyChoice[];
}

export const NO_CREDENTIALS: Credentials = { keys: {}, urls: {}, files: {}, shared: [], choices: [] };

type SignIn = SignInOffer & Pick<Credentials, 'keys' | 'files' | 'shared'>;

export function chooseCredentials(agent: Agent, providers: Provider[], sources: Sources): Credentials {
  const signIn = exportedSignIn(agent, sources) ?? savedSignIn(agent, sources) ?? forwardedSignIn(agent, sources.env);
  const { manyProviders } = agent.signIn;
  const signedIn = signIn && manyProviders ? signedInProviders(signIn) : [];
  const choices = providers.map((provider) => {
    const serves = manyProviders ? signedIn.includes(provider.id ?? '') && !provider.hasOwnKey : provider.usesSignIn;
    const choice = chooseKey(provider, sources.variables, serves ? signIn : undefined);
    const takesBoth = manyProviders && choice.usesSignIn && !choice.passedOver;
    return takesBoth ? { ...firstFreeKey(provider, sources.variables, choice.address?.url), ...choice } : choice;
  });
  const usesSignIn = manyProviders || choices.some((choice) => choice.usesSignIn);
  const displaced = choices.filter(({ isPair }) => isPair).map(({ provider }) => provider.id ?? '');
  const kept =
    signIn && usesSignIn
      ? withoutProviders(
          signIn,
          displaced.filter((id) => signedIn.includes(id)),
        )
      : undefined;
  return {
    ...variablesOf(choices, sources.variables, kept),
    files: kept?.files ?? {},
    shared: kept?.shared ?? [],
    choices,
  };
}

export function variablesOf(
  choices: KeyChoice[],
  sources: VariableSource[],
  signIn?: SignIn,
): Pick<Credentials, 'keys' | 'urls'> {
  const keys = { ...signIn?.keys };
  const urls: Record<string, string> = {};
  for (const choice of choices) {
    const { provider, key, address } = choice;
    if (key) keys[provider.keyAs ?? key.name] ??= key.value;
    if (address && provider.urlVariable) urls[provider.urlVariable] = address.url;
    for (const name of provider.secretVariables ?? []) {
      const value = secretFor(choice, name, sources);
      if (value) keys[name] ??= value;
    }
  }
  return { keys, urls };
}

/** The top-level names in its credential files, which for an agent of many providers are theirs. */
export function signedInProviders({ files }: Pick<Credentials, 'files'>): string[] {
  const trees = Object.values(files).map((file) => parseJson(fileContent(file).toString()));
  return trees.filter(isTree).flatMap((tree) => Object.keys(tree));
}

/** The files are then this session's alone, since saving them back would lose those sign-ins. */
function withoutProviders(signIn: SignIn, ids: string[]): SignIn {
  if (ids.length === 0) return signIn;
  const files = Object.entries(signIn.files).map(([path, file]): [string, HomeFile] => {
    const entries = Object.entries(parseJson(fileContent(file).toString()) ?? {});
    return [path, homeFile(JSON.stringify(Object.fromEntries(entries.filter(([id]) => !ids.includes(id)))))];
  });
  return { ...signIn, files: Object.fromEntries(files), shared: [] };
}

function exportedSignIn({ signIn }: Agent, { exported }: Sources): SignIn | undefined {
  if (!signIn.files.slice(0, signIn.signsIn).some((path) => path in exported)) return undefined;
  const files = Object.fromEntries(Object.entries(exported).filter(([path]) => signIn.files.includes(path)));
  return { title: 'the cfg profile', isExplicit: true, keys: {}, files, shared: [] };
}

function savedSignIn(agent: Agent, { env, set }: Sources): SignIn | undefined {
  const store = storeFile(env, set, agent.signIn.owner);
  const stored = readSignIn(store);
  if (!stored) return undefined;
  const saved = withKeyUnsealed(agent, stored);
  const files = Object.entries(saved.files).filter(([path]) => agent.signIn.files.includes(path));
  return {
    title: `the saved sign-in "${set}"`,
    isExplicit: set !== DEFAULT_SET,
    keys: saved.env,
    files: Object.fromEntries(files.map(([path, text]) => [path, homeFile(text)])),
    shared: files.map(([path]) => ({ path, store, id: saved.id })),
  };
}

function forwardedSignIn({ signIn, home }: Agent, env: Env): SignIn | undefined {
  const [path] = signIn.files;
  if (!signIn.forwarded || !path) return undefined;
  const file = userPath(home, path, env);
  const content = readBoundedFile(file);
  if (!content || !isWhole(content.toString())) return undefined;
  return {
    title: shortenHome(file, env),
    isExplicit: false,
    keys: {},
    files: { [path]: homeFile(content) },
    shared: [],
  };
}
