import { findSession, toJson } from '../../records/list.ts';
import { forkSession } from '../../sessions/fork.ts';
import { followSetup } from '../launch/new.ts';
import { note, report, warn } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import type { ForkOptions } from './options.ts';

export async function fork(name: string, to: string, { prompt, fresh, json }: ForkOptions): Promise<void> {
  const caller = { env: process.env, prompter: terminalPrompter() };
  const session = await forkSession(findSession(process.env, name), to, caller, { prompt, fresh, onProgress: note });
  for (const warning of session.state.warnings) warn(warning);
  for (const { sandbox, host } of session.state.ports) note(`port ${sandbox} is at http://localhost:${host}`);
  report({ json }, toJson(session), () => session.name);
  await followSetup(session);
}
