import type { Agent } from '../agents/agent.ts';
import { isTree } from '../agents/home.ts';
import { pickEnv, type Env } from '../base/env.ts';
import { readBoundedFile } from '../base/text-file.ts';
import { fileContent, homeFile, type HomeFile, type SharedFile } from './home-plan.ts';
import { isWhole } from './is-whole.ts';
import { readSignIn, storeFile } from './sets.ts';
import { parseJson } from './stored.ts';
import { userPath } from './user-paths.ts';

/** Where credentials can come from, in the order in which they are preferred. */
export interface Sources {
  /** Variables that the user named for this launch, and those that `cfg` exported. */
  given: Record<string, string>;
  /** The files that `cfg` exported. */
  exported: Record<string, HomeFile>;
  set: string;
  /** From the environment and the `.env` files. */
  ambient: Record<string, string>;
  env: Env;
}

/** What one agent signs in with. */
export interface Credentials {
  keys: Record<string, string>;
  /** Every credential file that it will find, wherever that comes from. */
  files: Record<string, HomeFile>;
  shared: SharedFile[];
}

export function chooseCredentials(agent: Agent, sources: Sources): Credentials {
  const { keyVariables, manyProviders } = agent.signIn;
  const keysOf = (env: Env): Record<string, string> => {
    const present = keyVariables.filter((name) => env[name]);
    return pickEnv(env, (name) => (manyProviders ? present.includes(name) : name === present[0]));
  };
  const exported = Object.entries(sources.exported).filter(([path]) => agent.signIn.files.includes(path));
  const given = { keys: keysOf(sources.given), files: Object.fromEntries(exported), shared: [] };
  const ambient = { keys: keysOf(sources.ambient), files: {}, shared: [] };
  const exportsSettings = Object.keys(agent.home.settings).some((path) => holdsKey(sources.exported[path], agent));
  if (!manyProviders && (isSignedIn(agent, given) || exportsSettings)) return given;

  const saved = savedCredentials(agent, sources);
  if (!manyProviders) return saved ?? ambient;
  const signIn = exported.length > 0 ? given : (saved ?? forwardedCredentials(agent, sources.env));
  return { ...signIn, keys: { ...ambient.keys, ...signIn.keys, ...given.keys } };
}

export function isSignedIn({ signIn }: Agent, { keys, files }: Credentials): boolean {
  return Object.keys(keys).length > 0 || signIn.files.slice(0, signIn.signsIn).some((path) => path in files);
}

/** The top-level names in its credential files, which for an agent of many providers are theirs. */
export function signedInProviders({ files }: Credentials): string[] {
  const trees = Object.values(files).map((file) => parseJson(fileContent(file).toString()));
  return trees.filter(isTree).flatMap((tree) => Object.keys(tree));
}

function holdsKey(file: HomeFile | undefined, agent: Agent): boolean {
  return file !== undefined && agent.signIn.keyVariables.some((name) => fileContent(file).includes(name));
}

function savedCredentials(agent: Agent, { env, set }: Sources): Credentials | undefined {
  const store = storeFile(env, set, agent.name);
  const saved = readSignIn(store);
  if (!saved) return undefined;
  const files = Object.entries(saved.files).filter(([path]) => agent.signIn.files.includes(path));
  return {
    keys: saved.env,
    files: Object.fromEntries(files.map(([path, text]) => [path, homeFile(text)])),
    shared: files.map(([path]) => ({ path, store, id: saved.id })),
  };
}

function forwardedCredentials({ signIn, home }: Agent, env: Env): Credentials {
  const files: Credentials['files'] = {};
  for (const path of signIn.forwarded ? signIn.files.slice(0, signIn.signsIn) : []) {
    const content = readBoundedFile(userPath(home, path, env));
    if (content && isWhole(content.toString())) files[path] = homeFile(content);
  }
  return { keys: {}, files, shared: [] };
}
