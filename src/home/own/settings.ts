import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Tree } from '../../agents/home.ts';
import { KEYS_BESIDE } from '../../agents/models.ts';
import {
  changesBetween,
  isDenial,
  mapTexts,
  merged,
  mergedKeepingDenials,
  pickKeys,
  textsAt,
  withChanges,
} from '../../agents/tree.ts';
import { listUserFiles } from '../../agents/user-paths.ts';
import { pickEnv } from '../../base/env.ts';
import { contains, expandHome, realPath } from '../../base/paths.ts';
import { readTextFile } from '../../base/text-file.ts';
import { placeAround, writablePlacesFile } from '../../base/writable-places.ts';
import { readEnvFile, variableSource, type VariableSource } from '../../credentials/env-files.ts';
import { splitGuardHooks } from './guard-hooks.ts';
import { type Layer, readIfValid, readInlineLayer, readLayers } from './layers.ts';
import { type PromptFile, readPrompt } from './prompt.ts';
import { readSettings, type UserFiles } from './user-files.ts';

interface OwnRequest {
  /** `copy_user_settings`. Without it only restrictions come along. */
  wanted: boolean;
  /** The agent's arguments. */
  args: string[];
  /** The project's main checkout, and the one that the session works in. */
  project: string;
  dir: string;
  /** The home's path inside. */
  home: string;
  /** The settings file of a `cfg` profile, whose providers take the place of the user's. */
  exported?: Buffer;
  /** On the host the agent reads its own files, and reports a fault in one. */
  onHost: boolean;
}

/** What one launch takes from the user's own set-up of an agent. */
export interface Own {
  /** To lay over the sandbox's settings. */
  settings: Tree;
  /** The same, with what the agent finds by itself: the user's model, an administrator's settings and a `cfg` profile's. */
  effective: Tree;
  /** Sources of keys and base URLs: those that the agent obeys in any case, its settings, and its `.env` file. */
  sources: Record<'forced' | 'settings' | 'envFile', VariableSource[]>;
  /** For this session only, by path from the home. */
  files: Record<string, Buffer>;
  prompt: string;
  /** The user's settings files, without the hooks that come along. */
  layers: Layer[];
  /** The file in which the user has refused to trust the project, if they have. */
  distrustedIn?: string;
  warnings: string[];
}

export async function readOwn(user: UserFiles, request: OwnRequest): Promise<Own> {
  const { ownSettings: spec, home } = user.agent;
  const profileFile = spec.profileFile?.(request.args);
  const layers = await readUserLayers(
    user,
    [...spec.userFiles(user.env), ...(profileFile ? [profileFile] : [])],
    request,
  );
  // A provider decides where keys go and which hosts open, so none is taken from a file that a sandbox could write.
  const givesProviders = ({ real }: Layer): boolean =>
    request.wanted && !request.exported && !(real && user.isWritable(real));
  const carried = layers.map((layer) => {
    const keys = [
      ...spec.restrictions,
      ...(request.wanted ? (spec.others ?? []) : []),
      ...(givesProviders(layer) ? spec.providers : []),
    ];
    return withFileReferences(pickKeys(layer.tree, keys), layer, user);
  });
  const [system, inProject] = await Promise.all([readSystem(user), readProject(user, request)]);
  const hooks = layers.map(({ tree }) => splitGuardHooks(user, tree, request.home));
  const guards = request.wanted ? hooks.map((split) => split.guards) : [];
  const settings = [...carried, ...guards, await readUncommittedDenials(user, request)].reduce(
    mergedKeepingDenials,
    {},
  );
  const preferences = layers
    .filter(givesProviders)
    .map(({ tree }) => pickKeys(tree, Object.values(home.user.keys).flat()));
  const exported = request.exported && (await readSettings(spec.file, request.exported).catch(() => ({})));
  const whole = layers.map(({ tree }) => tree).reduce(merged, {});
  const files = readRules(user, whole);
  if (profileFile && layers.some(({ title }) => title.endsWith(basename(profileFile)))) {
    const ofProfile = pickKeys(layers.at(-1)?.tree ?? {}, home.user.keys[spec.file] ?? []);
    files[profileFile] = Buffer.from((await import('../settings-file.ts')).formatSettings(profileFile, ofProfile));
  }
  const fromLayers = layers.toReversed().map((layer, index) => {
    const tree = merged(layer.tree, carried.at(-1 - index) ?? {});
    return givesProviders(layer) ? asSource(user, { ...layer, tree }) : restrictingSource(user, layer);
  });
  const fromCfg = exported ? [asSource(user, { title: 'the cfg profile', tree: exported }, { isExplicit: true })] : [];
  return {
    settings,
    effective: [exported ?? {}, ...preferences, settings, ...system.map(({ tree }) => tree)].reduce(merged, {}),
    sources: {
      forced: [...system.map((layer) => asSource(user, layer, { isForced: true })), ...inProject],
      settings: [...fromCfg, ...fromLayers],
      envFile: request.wanted ? await readAgentEnvFile(user) : [],
    },
    files,
    prompt: request.wanted && !request.onHost ? readPrompt(user, promptFiles(user, layers, whole)) : '',
    layers: layers.map((layer, index) => ({ ...layer, tree: hooks[index]?.rest ?? {} })),
    distrustedIn: await findDistrust(user, whole, request),
    warnings: request.wanted && !exported ? layers.flatMap((layer) => describeWritable(user, layer)) : [],
  };
}

async function readUserLayers(user: UserFiles, paths: string[], { args, onHost }: OwnRequest): Promise<Layer[]> {
  const { normalize = (tree: Tree) => tree } = user.agent.ownSettings;
  const found = [...(await readLayers(user, paths, onHost)), ...(await readInlineLayer(user, onHost))];
  // Arguments can choose a provider too.
  const layers = found.length > 0 ? found : [{ title: 'the arguments', tree: {} }];
  return layers.map((layer) => ({ ...layer, tree: normalize(layer.tree, args) }));
}

/** The file in which the user has refused to trust the project. The decision on the closest folder counts. */
async function findDistrust(
  user: UserFiles,
  settings: Tree,
  { project, dir, onHost }: OwnRequest,
): Promise<string | undefined> {
  const { trust } = user.agent.ownSettings;
  const [layer] = await readLayers(user, trust ? [trust.file] : [], onHost);
  if (!trust || !layer) return undefined;
  const [closest] = trust
    .decisions(layer.tree, settings)
    .filter(({ folder }) => contains(realPath(folder), contains(project, dir) ? dir : project))
    .sort((a, b) => b.folder.length - a.folder.length);
  return closest?.isTrusted === false ? layer.title : undefined;
}

function withFileReferences(tree: Tree, { real }: Layer, user: UserFiles): Tree {
  if (!user.agent.ownSettings.hasFileReferences) return tree;
  return mapTexts(tree, (text) =>
    text.replace(/\{file:([^}]+)\}/g, (reference, path: string) => {
      const file = resolve(dirname(real ?? '/'), expandHome(path, user.env));
      const fenced = user.fenced(file, real);
      return fenced ? (readTextFile(fenced)?.trim() ?? reference) : '';
    }),
  );
}

function readSystem(user: UserFiles): Promise<Layer[]> {
  const { system } = user.agent.ownSettings;
  return readIfValid(user, system?.files.map((name) => join(system.dir, name)) ?? []);
}

/** Only so that an address there gets no key that belongs elsewhere. Nothing else is taken from a project. */
async function readProject(user: UserFiles, { dir }: OwnRequest): Promise<VariableSource[]> {
  const { ownSettings, signIn } = user.agent;
  const layers = await readIfValid(user, ownSettings.projectFiles?.map((path) => join(dir, path)) ?? []);
  const counts = (name: string): boolean => name in KEYS_BESIDE || signIn.keyVariables.includes(name);
  return layers.map((layer) => asSource(user, layer, { isForced: true, isUntrusted: true }, counts));
}

/** A worktree lacks the project's uncommitted settings. A sandbox could write them, so only their denials count. */
async function readUncommittedDenials(user: UserFiles, { project, dir }: OwnRequest): Promise<Tree> {
  const [path] = user.agent.ownSettings.projectFiles ?? [];
  const [local] = await readIfValid(user, path && dir !== project ? [join(project, path)] : []);
  return withChanges({}, changesBetween({}, local?.tree ?? {}).filter(isDenial));
}

function asSource(
  user: UserFiles,
  { title, tree }: Layer,
  traits: Partial<VariableSource> = {},
  counts: (name: string) => boolean = () => true,
): VariableSource {
  const { models } = user.agent;
  const values = pickEnv(models.settingsAsVariables?.(tree) ?? {}, counts);
  return variableSource(title, values, { hasKeyHelper: models.hasKeyHelper?.(tree), ...traits });
}

function restrictingSource(user: UserFiles, layer: Layer): VariableSource {
  return asSource(user, layer, {}, (name) => user.agent.ownSettings.restrictingVariables?.test(name) ?? false);
}

async function readAgentEnvFile(user: UserFiles): Promise<VariableSource[]> {
  const { envFile } = user.agent.ownSettings;
  const file = envFile && user.locate(envFile);
  const real = file && existsSync(file) && user.fenced(file);
  const source = real && !user.isWritable(real) && (await readEnvFile(real, user.show(file)));
  return source ? [source] : [];
}

function readRules(user: UserFiles, settings: Tree): Own['files'] {
  const { folder = '', from = [] } = user.agent.ownSettings.rules?.(settings) ?? {};
  const files = from.flatMap((path, index) =>
    listUserFiles(user.locate(path), user.places)
      .filter((file) => /\.(toml|rules)$/.test(file.path || path))
      .map((file): [string, Buffer] => [
        join(folder, `own-${index}-${basename(file.path || path)}`),
        readFileSync(file.source),
      ]),
  );
  return Object.fromEntries(files);
}

function promptFiles(user: UserFiles, layers: Layer[], settings: Tree): PromptFile[] {
  return user.agent.ownSettings.promptFiles(settings, user.env).flatMap((choices) => {
    const path = choices.find((choice) => user.matching(choice).length > 0);
    const namedIn = layers.findLast(({ tree }) => textsAt(tree, 'instructions').includes(path ?? ''))?.real;
    return path ? user.matching(path).map((file) => ({ file, namedIn })) : [];
  });
}

function describeWritable(user: UserFiles, layer: Layer): string[] {
  const place = layer.real && placeAround(layer.real, user.places);
  const hasProviders =
    Object.keys(pickKeys(layer.tree, user.agent.ownSettings.providers)).length > 0 ||
    asSource(user, layer).names.length > 0;
  if (!place || !hasProviders) return [];
  return [
    `The providers and variables in ${layer.title} stay behind, because a sandbox could write ${user.show(place)}. ` +
      `Pass them with -e, or look through that folder and take it out of ${user.show(writablePlacesFile(user.env))}.`,
  ];
}
