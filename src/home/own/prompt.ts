import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expandHome } from '../../base/paths.ts';
import { readTextFile } from '../../base/text-file.ts';
import type { UserFiles } from './user-files.ts';

const MAX_DEPTH = 5;
/** Code is matched first, so that an `@` in it is passed over. */
const IMPORT =
  /^ {0,3}(`{3,}|~{3,})[^]*?(?:^ {0,3}\1|$(?![^]))|(`+)[^\n]*?\2|<!--[^]*?-->|(?<!\S)@((?:\\ |[^\s\\])+)/gm;

/** A prompt file, and the real path of the settings file that names it, if one does. */
export interface PromptFile {
  file: string;
  namedIn?: string;
}

/** The text of the user's prompt files, followed by that of each file which they import. */
export function readPrompt(user: UserFiles, files: PromptFile[]): string {
  const seen = new Set<string>();
  const open = ({ file, namedIn }: PromptFile): { real: string; text: string } | undefined => {
    const real = user.fenced(file, namedIn);
    if (!real || seen.has(real)) return undefined;
    seen.add(real);
    try {
      return { real, text: readTextFile(real) ?? '' };
    } catch (error) {
      user.leftOut.push(`${user.show(file)} stays behind: ${(error as Error).message}`);
      return undefined;
    }
  };
  const read = (source: PromptFile, depth: number): string[] => {
    const opened = open(source);
    if (!opened) return [];
    const imported: string[] = [];
    const follows = user.agent.ownSettings.hasImports && depth < MAX_DEPTH;
    const text = opened.text.replace(IMPORT, (match, _fence, _span, path?: string) => {
      const file = follows && path && findImport(path, [source.file, opened.real], user);
      if (!file) return match;
      const parts = read({ file, namedIn: opened.real }, depth + 1);
      imported.push(...parts);
      // Without its `@`, the agent does not read it a second time where the sandbox can see it.
      return parts.length > 0 ? path : match;
    });
    return [depth === 0 ? text : `Contents of ${user.show(source.file)}:\n\n${text}`, ...imported];
  };
  return files
    .flatMap((file) => read(file, 0))
    .map((part) => part.trimEnd())
    .filter(Boolean)
    .join('\n\n');
}

/** A linked file's imports may be meant from the link or from its target. */
function findImport(path: string, importers: string[], user: UserFiles): string | undefined {
  const name = expandHome(path.replace(/#.*/, '').replaceAll('\\ ', ' '), user.env);
  return importers
    .map((importer) => resolve(dirname(importer), name))
    .find((file) => existsSync(file) && statSync(file).isFile());
}
