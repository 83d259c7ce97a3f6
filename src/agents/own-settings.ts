import type { Env } from '../base/env.ts';
import type { Tree } from './home.ts';

/**
 * What is taken from the user's own settings of an agent anew for each session, and never reaches the disk. Keys are
 * dotted, and a part of one may end in `*`. Paths are relative to the home, unless they are absolute.
 */
export interface OwnSettings {
  /** The sandbox's file that they are laid over. */
  file: string;
  /** The user's files, of which a later one wins. */
  userFiles(env: Env): string[];
  /** A variable that holds further settings. */
  inlineVariable?: string;
  /** The file that these arguments add to the settings. */
  profileFile?(args: string[]): string | undefined;
  /** An administrator's folder, which a sandbox must see too, and the files in it that win over the user's. */
  system?: { dir: string; files: string[] };
  /** A project's files, which win over the user's. The first is not committed, so a worktree lacks it. */
  projectFiles?: string[];
  /** The file of variables that the agent loads. */
  envFile?: string;
  /** Whether `{file:PATH}` in a setting stands for that file's text. */
  hasFileReferences?: boolean;

  /** Keys that restrict the agent. They come along even with `copy_user_settings = false`, as do the next two. */
  restrictions: string[];
  restrictingVariables?: RegExp;
  /** A folder of rules in the sandbox, and the user's files and folders that fill it. */
  rules?(settings: Tree): { folder: string; from: string[] };
  /** The key of the hooks that can refuse a tool call, and the folder of their scripts, which must be among `copies`. */
  guardHooks?: { key: string; folder: string };
  /** The file of the folders that the user has chosen to trust or not. */
  trust?: { file: string; decisions(tree: Tree, settings: Tree): { folder: string; isTrusted: boolean }[] };
  /** Keys that say where the models are. */
  providers: string[];
  /** Further keys that come along. */
  others?: string[];
  /** Keys that mean nothing in a sandbox, and so are not named as left out. */
  ignored: string[];
  /** Files and folders of hooks and plugins, which are named as left out. */
  leftBehind?: string[];
  /** Keys of further files that are named as left out. */
  leftBehindKeys?(project: string): Record<string, string[][]>;

  /** Brings the user's settings into the form that the rest reads. */
  normalize?(settings: Tree, args: string[]): Tree;
  /** The key that forbids skipping the permission prompts, if one does. */
  forbidsYolo?(settings: Tree): string | undefined;
  /** The restricting keys that have no effect while the prompts are skipped. */
  overriddenByYolo?(settings: Tree): string[];

  /** The global prompt files. Of each inner list, the first that exists counts. */
  promptFiles(settings: Tree, env: Env): string[][];
  /** Whether `@PATH` in a prompt file brings in that file. */
  hasImports?: boolean;
}
