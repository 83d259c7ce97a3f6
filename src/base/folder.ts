import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode } from './errors.ts';

const { O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = fs.constants;
/** Linux's flag for a descriptor that only names a place, and so needs no permission to read it. */
const O_PATH = 0o10000000;
const HAS_PROC = process.platform === 'linux' && fs.existsSync('/proc/self/fd');
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const NOT_THERE = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO', 'EACCES'];

/**
 * A folder whose contents a sandbox can change at any moment. No link below the root is followed: each step is taken
 * from the open descriptor of the one before. Without /proc the steps are checked, but not held. Paths are relative.
 * What stands in the way of a change is removed if it is a link, and else renamed.
 */
export class Folder {
  constructor(readonly root: string) {}

  stat(path: string): fs.Stats | undefined {
    return this.look(path, (entry) => fs.lstatSync(entry));
  }

  /** `undefined` for anything but a plain file of a sane size. */
  read(path: string): Buffer | undefined {
    return this.withFile(path, (fd, size) => (size <= MAX_FILE_BYTES ? fs.readFileSync(fd) : undefined));
  }

  /** At most `length` bytes of a plain file of any size. */
  readPart(path: string, offset: number, length: number): Buffer | undefined {
    return this.withFile(path, (fd, size) => {
      const part = Buffer.alloc(Math.max(0, Math.min(length, size - offset)));
      return part.subarray(0, fs.readSync(fd, part, 0, part.length, offset));
    });
  }

  readLink(path: string): string | undefined {
    return this.look(path, (entry) => (fs.lstatSync(entry).isSymbolicLink() ? fs.readlinkSync(entry) : undefined));
  }

  list(path: string): string[] {
    return ignoringAbsence(() => this.inside(path, false, (dir) => fs.readdirSync(dir))) ?? [];
  }

  write(path: string, content: string | Buffer, mode = 0o600): void {
    this.replace(path, (temporary) => fs.writeFileSync(temporary, content, { flag: 'wx', mode }));
  }

  symlink(path: string, to: string): void {
    this.replace(path, (temporary) => fs.symlinkSync(to, temporary));
  }

  makeDir(path: string): void {
    this.inside(path, true, () => undefined);
  }

  /** Removes anything but a folder. */
  unlink(path: string): void {
    this.look(path, (entry) => fs.lstatSync(entry).isDirectory() || fs.unlinkSync(entry));
  }

  moveAside(path: string): void {
    this.look(path, moveAside);
  }

  private withFile<T>(path: string, work: (fd: number, size: number) => T): T | undefined {
    return this.look(path, (entry) => {
      const fd = fs.openSync(entry, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      try {
        const stat = fs.fstatSync(fd);
        return stat.isFile() ? work(fd, stat.size) : undefined;
      } finally {
        fs.closeSync(fd);
      }
    });
  }

  private look<T>(path: string, work: (entry: string) => T): T | undefined {
    return ignoringAbsence(() => this.inside(dirname(path), false, (dir) => work(join(dir, basename(path)))));
  }

  private replace(path: string, create: (temporary: string) => void): void {
    this.inside(dirname(path), true, (dir) => {
      const entry = join(dir, basename(path));
      const temporary = join(dir, `.sandmux-${randomSuffix()}`);
      try {
        create(temporary);
        if (fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory()) moveAside(entry);
        fs.renameSync(temporary, entry);
      } finally {
        ignoringAbsence(() => fs.unlinkSync(temporary));
      }
    });
  }

  private inside<T>(path: string, create: boolean, work: (dir: string) => T): T {
    const names = path.split('/').filter((name) => name !== '' && name !== '.');
    if (names.includes('..')) throw new Error(`${path} leads out of ${this.root}`);
    const held: number[] = [];
    try {
      let dir = enter(this.root, held);
      for (const name of names) {
        if (create) ensureDir(join(dir, name));
        dir = enter(join(dir, name), held);
      }
      return work(dir);
    } catch (error) {
      if (error instanceof Error) error.message = error.message.replace(/\/proc\/self\/fd\/\d+/g, `${this.root}/…`);
      throw error;
    } finally {
      for (const fd of held) fs.closeSync(fd);
    }
  }
}

/** Opens a real folder, and returns a path that goes on naming it whatever is renamed. */
function enter(dir: string, held: number[]): string {
  const fd = fs.openSync(dir, O_DIRECTORY | O_NOFOLLOW | (HAS_PROC ? O_PATH : O_RDONLY));
  held.push(fd);
  const pinned = HAS_PROC ? `/proc/self/fd/${fd}` : dir;
  const { mode } = fs.fstatSync(fd);
  if ((mode & 0o700) !== 0o700) fs.chmodSync(pinned, mode | 0o700);
  return pinned;
}

function ensureDir(entry: string): void {
  const stat = fs.lstatSync(entry, { throwIfNoEntry: false });
  if (stat?.isDirectory()) return;
  try {
    if (stat?.isFile()) moveAside(entry);
    else if (stat) fs.unlinkSync(entry);
    fs.mkdirSync(entry, 0o700);
  } catch (error) {
    // Another launch may be doing the same.
    if (!fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}

function moveAside(entry: string): void {
  fs.renameSync(entry, `${entry}.moved-${randomSuffix()}`);
}

function randomSuffix(): string {
  return Math.random().toString(36).slice(2);
}

function ignoringAbsence<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (NOT_THERE.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
