import { mapTexts } from '../../agents/tree.ts';
import { ambientSources, variableSource, type VariableSource } from '../../credentials/env-files.ts';
import type { Context } from '../plan.ts';
import type { ChosenAgent } from './chosen.ts';

/** What a launch takes from the user's machine, where that is not the one that it runs on. It holds secrets. */
export interface UsersPart {
  /** The variables of the user's environment that the settings pass on, and those that describe the terminal. */
  env: Record<string, string>;
  /** The other variables that the settings name, wherever they are set. */
  secrets: Record<string, string>;
  /** The path of the sandbox's home is `SOME_HOME` in these. */
  agents: ChosenAgent[];
  /** See `Plan.leftOut`. */
  leftOut: string[];
  /** See `HomePlan.usersHome`. */
  home: string;
}

/** Stands for the sandbox's home on a machine that does not know its path. */
export const SOME_HOME = '/sandmux-home-at-the-site';

export function atHome(agents: ChosenAgent[], home: string): ChosenAgent[] {
  return mapTexts(agents, (text) => text.replaceAll(SOME_HOME, () => home));
}

/** Where the user's variables are looked up, best first. */
export async function usersVariables({
  env,
  usersPart,
}: Context): Promise<{ sources: VariableSource[]; warnings: string[] }> {
  if (!usersPart) return ambientSources(env);
  return { sources: [variableSource('your own machine', { ...usersPart.secrets, ...usersPart.env })], warnings: [] };
}
