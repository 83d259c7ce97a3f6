import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { looseObject, object, record as table, string } from 'zod/mini';
import { type Agent, AGENT_NAMES } from '../agents/agent.ts';
import type { Tree } from '../agents/home.ts';
import { changesBetween, pickKeys } from '../agents/tree.ts';
import { listUserFiles, type UserFile, userPath } from '../agents/user-paths.ts';
import type { Env } from '../base/env.ts';
import type { Folder } from '../base/folder.ts';
import { type Content, StoredFormat } from '../base/stored.ts';
import { readBoundedFile } from '../base/text-file.ts';
import { writeBlocks } from './blocks.ts';
import { pathBesideHome } from './location.ts';
import { editSettings, parseSettings } from './settings-file.ts';

/** What came along last time. Only what the user has changed since is carried, so the agent's own changes stay. */
const format = new StoredFormat(() =>
  object({
    keys: table(string(), looseObject({})),
    /** Each copy's stamp. */
    files: table(string(), string()),
  }),
);
type Carried = Content<typeof format>;

interface Carry {
  home: Folder;
  env: Env;
  /** Where it is false, what came along earlier is taken out again. */
  wanted: boolean;
  /** The text of the user's prompt files. */
  prompt: string | undefined;
  writablePlaces: string[];
  warn(text: string): void;
}

/** Brings the user's own prompt file, skills, commands and chosen settings into the lasting home. */
export function carryUserSettings(agent: Agent, carry: Carry): void {
  const { promptFile } = agent.home;
  // Variants have the files of their base. A user's name for an agent may be that of another record, such as `git`.
  const record = pathBesideHome(
    carry.home.root,
    `${AGENT_NAMES.includes(agent.base) ? '' : 'agent-'}${agent.base}.json`,
  );
  const before = format.read(record) ?? { keys: {}, files: {} };
  const keys = carryKeys(agent, before.keys, carry);
  const files = carryFiles(agent, before.files, carry);
  if (promptFile) writeBlocks(carry.home, promptFile, { 'user-instructions': carry.prompt });
  format.update(record, { keys, files });
}

function carryKeys(agent: Agent, before: Carried['keys'], carry: Carry): Carried['keys'] {
  const entries = Object.entries(agent.home.user.keys).map(([path, keys]): [string, Tree] => {
    const last = before[path] ?? {};
    const theirs = fromUser(agent, path, carry, (file) => {
      const tree = parseSettings(path, readBoundedFile(file));
      if (!tree) throw new Error('it is not valid');
      return pickKeys(tree, keys);
    });
    const now = theirs ?? (carry.wanted ? last : {});
    editSettings(carry.home, path, changesBetween(last, now));
    return [path, now];
  });
  return Object.fromEntries(entries);
}

function carryFiles(agent: Agent, before: Carried['files'], carry: Carry): Carried['files'] {
  const stamps: Carried['files'] = {};
  const copy = (path: string, { source, stat }: UserFile): void => {
    const stamp = `${stat.ino}:${stat.ctimeMs}:${stat.size}`;
    if (before[path] !== stamp) carry.home.write(path, readFileSync(source), (stat.mode & 0o700) | 0o600);
    stamps[path] = stamp;
  };
  for (const top of agent.home.user.copies) {
    fromUser(agent, top, carry, (source) =>
      listUserFiles(source, carry.writablePlaces).forEach((file) => copy(join(top, file.path), file)),
    );
  }
  for (const path of Object.keys(before)) if (!(path in stamps)) carry.home.unlink(path);
  return stamps;
}

/** A fault in the user's own files is worth a warning, and no more: the agent works without them. */
function fromUser<T>(agent: Agent, path: string, carry: Carry, read: (file: string) => T): T | undefined {
  const file = userPath(agent.home, path, carry.env);
  try {
    return carry.wanted ? read(file) : undefined;
  } catch (error) {
    carry.warn(`${file} did not come along into the sandbox: ${(error as Error).message}`);
    return undefined;
  }
}
