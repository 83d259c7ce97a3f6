import type { Env } from '../base/env.ts';
import type { Prompter } from '../base/prompter.ts';
import { callSite } from './client.ts';
import { UnreachableError } from './errors.ts';
import { REACH } from './link/requests.ts';
import { openSite } from './table.ts';

/** Resolves once the site answers. Where a person is there, it lets them sign in first if that is what is missing. */
export async function reachSite(env: Env, site: string, prompter?: Prompter): Promise<void> {
  try {
    await callSite(env, { site }, REACH, null);
  } catch (error) {
    if (!prompter || !(error instanceof UnreachableError)) throw error;
    if (!(await (await openSite(env, site)).signIn?.(prompter, error.message))) throw error;
    await callSite(env, { site }, REACH, null);
  }
}
