// Scripts, shims and links of a result often hold the path of the worktree that they were made in. A project's worktrees
// lie side by side, so only the folder's own name differs. It ends in a hash, and no format needs to escape it.
import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { pathOf } from '../../core/run.ts';

const MAX_TEXT_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 1024 * 1024;

/** Returns a function that gives those of the words that a file, or a link's text, has in it. */
export function wordFinder(words: string[]): (path: Buffer, isLink: boolean) => string[] {
  const overlap = Math.max(...words.map((word) => Buffer.byteLength(word)));
  const buffer = Buffer.alloc(CHUNK_BYTES + overlap);
  return (path, isLink) => {
    if (isLink) return words.filter((word) => fs.readlinkSync(path).includes(word));
    const found = new Set<string>();
    const fd = fs.openSync(path, 'r');
    try {
      for (let offset = 0, length = buffer.length; length === buffer.length; offset += CHUNK_BYTES) {
        length = fs.readSync(fd, buffer, 0, buffer.length, offset);
        for (const word of words) if (buffer.subarray(0, length).includes(word)) found.add(word);
      }
    } finally {
      fs.closeSync(fd);
    }
    return [...found];
  };
}

/** A binary file counts its bytes, so a name of another length would break it. */
export function isText(path: Buffer): boolean {
  const content = fs.statSync(path).size <= MAX_TEXT_BYTES && fs.readFileSync(path);
  return content && !content.includes(0) && isUtf8(content);
}

/** Puts another worktree's name in these text files and links of a staged copy. */
export function mendPaths(staged: string, names: string[], from: string, to: string): void {
  const mend = (text: string): Buffer => Buffer.from(text.split(from).join(to), 'latin1');
  for (const path of names.map((name) => pathOf(staged, name))) {
    const stat = fs.lstatSync(path);
    const mended = mend(stat.isSymbolicLink() ? fs.readlinkSync(path, 'latin1') : fs.readFileSync(path, 'latin1'));
    // Made anew, since it may be read-only, or a hard link to another that is mended too.
    fs.unlinkSync(path);
    if (stat.isSymbolicLink()) fs.symlinkSync(mended, path);
    else {
      fs.writeFileSync(path, mended, { flag: 'wx' });
      fs.chmodSync(path, stat.mode);
    }
  }
}
