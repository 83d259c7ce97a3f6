import { isTree } from '../agents/home.ts';
import { parseJson } from '../base/stored.ts';
export interface HomeFile {
  base64: string;
  executable?: boolean;
}

export interface SharedFile {
  path: string;
  /** The saved sign-in's file on the host. */
  store: string;
  /** Which `login` it came from. */
  id: string;
}

export function homeFile(content: string | Buffer): HomeFile {
  return { base64: Buffer.from(content).toString('base64') };
}

export function fileContent(file: HomeFile): Buffer {
  return Buffer.from(file.base64, 'base64');
}

/** Tells a sign-in from a half-written or emptied file. `last` is what the file held before. */
export function isWhole(text: string | undefined, last = text): text is string {
  if (!text?.trim() || text.length > 1024 * 1024) return false;
  if (!last?.trimStart().startsWith('{')) return true;
  const parsed = parseJson(text);
  return isTree(parsed) && Object.keys(parsed).length > 0;
}
