import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import { agentsIn } from '../../agents/table.ts';
import { pickKeys } from '../../agents/tree.ts';
import { listUserFiles, userPath } from '../../agents/user-paths.ts';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { readBoundedFile } from '../../base/text-file.ts';
import { writablePlaces } from '../../base/writable-places.ts';
import { homeFile, type HomeFile } from '../../credentials/files.ts';
import { portableGitSettings } from '../../home/git-settings.ts';
import { formatSettings, parseSettings } from '../../home/settings-file.ts';
import type { Plan } from '../../pipeline/plan.ts';

/** A call's request has to fit into one frame. */
const MAX_MEGABYTES = 32;

interface Packed {
  files: Record<string, HomeFile>;
  leftOut: string[];
  warnings: string[];
}

/** What a supervisor would copy from the user's home into the sandbox's, at the paths where it will look for it. */
export function packHomeFiles(draft: Plan, env: Env): Packed {
  const packed: Packed = { files: {}, leftOut: [], warnings: agentsIn(draft).flatMap(describeManagedSettings) };
  if (!draft.homePlan || !draft.settings.copy_user_settings) return packed;
  const git = portableGitSettings(env, draft.project);
  for (const [path, text] of Object.entries(git.files)) packed.files[path] = homeFile(text);
  packed.leftOut = git.leftOut.map((key) => `git's ${key} does not go to a site, because it names a path of yours.`);
  for (const agent of agentsIn(draft)) packAgent(agent, writablePlaces(draft, env), env, packed);
  const size = Object.values(packed.files).reduce((sum, { base64 }) => sum + base64.length * 0.75, 0);
  if (size <= MAX_MEGABYTES * 2 ** 20) return packed;
  throw new UsageError(
    `your agents' skills and commands take more than ${MAX_MEGABYTES} MB, the most that goes to a site`,
    'Move the large files out of their folders, or set copy_user_settings = false.',
  );
}

function packAgent({ home }: Agent, places: string[], env: Env, { files, warnings }: Packed): void {
  const pack = (path: string, read: (source: string, target: string) => void): void => {
    const source = userPath(home, path, env);
    try {
      read(source, userPath(home, path, { HOME: '/' }).slice(1));
    } catch (error) {
      warnings.push(`${source} did not come along into the sandbox: ${(error as Error).message}`);
    }
  };
  for (const [path, keys] of Object.entries(home.user.keys)) {
    pack(path, (source, target) => {
      const tree = parseSettings(path, readBoundedFile(source));
      if (!tree) throw new Error('it is not valid');
      files[target] = homeFile(formatSettings(path, pickKeys(tree, keys)));
    });
  }
  for (const top of home.user.copies) {
    pack(top, (source, target) => {
      for (const { path, source: real, stat } of listUserFiles(source, places))
        files[join(target, path)] = { ...homeFile(readFileSync(real)), executable: Boolean(stat.mode & 0o100) };
    });
  }
}

function describeManagedSettings({ title, ownSettings: { system } }: Agent): string[] {
  const file = system?.files.map((name) => join(system.dir, name)).find((path) => existsSync(path));
  return file ? [`${file} stays on this machine. At a site ${title} obeys that machine's managed settings.`] : [];
}
