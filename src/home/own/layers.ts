import { existsSync, statSync } from 'node:fs';
import type { Tree } from '../../agents/home.ts';
import { errorCode, UsageError } from '../../base/errors.ts';
import { trustedRealPath, writablePlacesFile } from '../../base/writable-places.ts';
import { readSettings, type UserFiles } from './user-files.ts';

/** One of the user's settings files, or a variable that holds settings. */
export interface Layer {
  title: string;
  /** Absent for settings in a variable. */
  real?: string;
  tree: Tree;
}

/** The files that exist. One that cannot be read stops the launch, except on the host, where the agent reports it. */
export function readLayers(user: UserFiles, paths: string[], onHost: boolean): Promise<Layer[]> {
  const read = (file: string): Promise<Layer> =>
    readLayer(user, user.show(file), onHost, async () => {
      const real = trustedRealPath(file, user.places);
      const list = user.show(writablePlacesFile(user.env));
      if (!real) throw new Error(`it is a link in a folder that a sandbox could write, as listed in ${list}`);
      return { real, tree: await readSettings(file) };
    });
  return Promise.all(
    paths
      .map((path) => user.locate(path))
      .filter(isThere)
      .map(read),
  );
}

export async function readInlineLayer(user: UserFiles, onHost: boolean): Promise<Layer[]> {
  const { inlineVariable: name = '' } = user.agent.ownSettings;
  const text = user.env[name];
  if (!text) return [];
  return [await readLayer(user, name, onHost, async () => ({ tree: await readSettings('.json', Buffer.from(text)) }))];
}

/** For files that the agent reads itself, and of which it reports a fault. */
export async function readIfValid(user: UserFiles, files: string[]): Promise<Layer[]> {
  const present = files.filter((file) => existsSync(file) && trustedRealPath(file, user.places));
  return Promise.all(
    present.map(async (file) => ({ title: user.show(file), tree: await readSettings(file).catch(() => ({})) })),
  );
}

async function readLayer(
  user: UserFiles,
  title: string,
  onHost: boolean,
  load: () => Promise<Omit<Layer, 'title'>>,
): Promise<Layer> {
  try {
    return { title, ...(await load()) };
  } catch (error) {
    if (onHost) return { title, tree: {} };
    throw new UsageError(
      `${title} cannot be read: ${(error as Error).message}`,
      `It may restrict ${user.agent.title}, so no sandbox starts without it. Mend it, or move it away.`,
    );
  }
}

/** Also true for a file in a folder that may not be opened, whose reading must then fail. */
function isThere(file: string): boolean {
  try {
    return statSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return errorCode(error) !== 'ENOTDIR';
  }
}
