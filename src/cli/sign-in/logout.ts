import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AgentName } from '../../agents/agent.ts';
import { agents } from '../../agents/table.ts';
import { SandmuxError } from '../../base/errors.ts';
import { withSignInLock } from '../../home/shared-file.ts';
import { listSets, storeFile } from '../../credentials/sets.ts';
import { report, type JsonOption } from '../output.ts';
import { setName } from './set-name.ts';

export interface LogoutOptions extends JsonOption {
  credentials?: string;
}

export async function logout(agent: AgentName, options: LogoutOptions): Promise<void> {
  const { env } = process;
  const { title } = agents[agent];
  const set = setName(env, options);
  const store = storeFile(env, set, agent);
  const removed = existsSync(store);
  const others = listSets(env, agent);
  // Saying "done" here would leave a sign-in that the user believes gone.
  if (!removed && others.length > 0) {
    throw new SandmuxError(
      `the set "${set}" has no sign-in for ${title}`,
      `Name one of these with --credentials: ${others.join(', ')}.`,
    );
  }
  if (removed) await withSignInLock(store, env, () => forget(store));
  report(options, { agent, credentials: set, removed }, () =>
    removed
      ? `Forgot ${title}'s sign-in in the set "${set}". Sessions that are running keep it until they end.`
      : `${title} has no saved sign-in.`,
  );
}

function forget(store: string): void {
  rmSync(store, { force: true });
  if (readdirSync(dirname(store)).length === 0) rmdirSync(dirname(store));
}
