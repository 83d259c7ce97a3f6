import { existsSync } from 'node:fs';
import type { Agent } from '../../agents/agent.ts';
import { isTree, type Tree } from '../../agents/home.ts';
import type { Env } from '../../base/env.ts';
import { trustedRealPath, writablePlaces } from '../../base/writable-places.ts';
import { readSettings, UserFiles } from '../own/user-files.ts';
import { type OwnServer, serversIn } from './own-servers.ts';

export interface FoundServer extends OwnServer {
  agent: string;
  /** With the home as `~`. */
  file: string;
  /** Whether the agent has it in this project only. */
  isLocal: boolean;
}

/** The servers in the user's own settings of these agents. A file that cannot be read is among the problems. */
export async function findOwnServers(
  agents: Agent[],
  env: Env,
  project: string,
): Promise<{ servers: FoundServer[]; problems: string[] }> {
  const places = writablePlaces({ mounts: [] }, env);
  const servers: FoundServer[] = [];
  const problems: string[] = [];
  for (const agent of agents) {
    const user = new UserFiles(agent, env, places);
    const { userFiles, leftBehindKeys } = agent.ownSettings;
    const further = leftBehindKeys?.(project) ?? {};
    // Of an agent's files the last wins, and here the first of a name does.
    for (const path of [...Object.keys(further), ...userFiles(env).toReversed()]) {
      const file = user.locate(path);
      try {
        const tree = await readTrusted(file, user);
        for (const key of further[path]?.toReversed() ?? Object.keys(tree).map((name) => [name])) {
          const value = key.reduce<unknown>((table, step) => (isTree(table) ? table[step] : undefined), tree);
          const origin = { agent: agent.name, file: user.show(file), isLocal: key.length > 1 };
          servers.push(...serversIn({ path: key.slice(-1), value }).map((server) => ({ ...server, ...origin })));
        }
      } catch (error) {
        problems.push(`${user.show(file)} was not read: ${(error as Error).message}`);
      }
    }
  }
  return { servers, problems };
}

async function readTrusted(file: string, user: UserFiles): Promise<Tree> {
  if (!existsSync(file)) return {};
  const real = trustedRealPath(file, user.places);
  if (!real || user.isWritable(real)) throw new Error('a sandbox could have written it');
  return readSettings(file);
}
