import { isTree } from '../agents/home.ts';
import { parseJson } from '../base/stored.ts';

/** Tells a sign-in from a half-written or emptied file. `last` is what the file held before. */
export function isWhole(text: string | undefined, last = text): text is string {
  if (!text?.trim() || text.length > 1024 * 1024) return false;
  if (!last?.trimStart().startsWith('{')) return true;
  const parsed = parseJson(text);
  return isTree(parsed) && Object.keys(parsed).length > 0;
}
