import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { object, string } from 'zod/mini';
import { errorCode } from '../../../base/errors.ts';
import { StoredFormat } from '../../../base/stored.ts';

const format = new StoredFormat(() => object({ text: string() }), { durable: true });
/** Sorts before the digits. */
const AHEAD = '+';
const FAILED = 'failed.json';
const ENTRY = /^\+?\d{10}\.json(\.sent)?$/;

export interface QueuedPrompt {
  file: string;
  /** Whether it was queued to go before the others, past the hold of a failed turn. */
  ahead: boolean;
  /** Absent for a file that cannot be read, and for one that an earlier supervisor had begun to submit. */
  text?: string;
}

/** A session's prompts that have not been taken yet, one numbered file each. Any process adds; the supervisor takes. */
export class PromptQueue {
  readonly dir: string;

  constructor(filesDir: string) {
    this.dir = join(filesDir, 'prompts');
  }

  get length(): number {
    return this.names().length;
  }

  get lengthAhead(): number {
    return this.names().filter(isAhead).length;
  }

  add(text: string, { ahead = false } = {}): void {
    const draft = join(this.dir, `${randomUUID()}.draft`);
    format.write(draft, { text });
    const last = this.names().findLast((name) => isAhead(name) === ahead);
    let number = Number.parseInt(last ?? '0', 10) + 1;
    try {
      // Unlike a rename, a link fails where another sender has just taken the number.
      while (!linked(draft, join(this.dir, `${ahead ? AHEAD : ''}${String(number).padStart(10, '0')}.json`))) number++;
    } finally {
      rmSync(draft);
    }
  }

  first(): QueuedPrompt | undefined {
    const [name] = this.names();
    if (name === undefined) return undefined;
    const file = join(this.dir, name);
    return { file, ahead: isAhead(name), text: name.endsWith('.sent') ? undefined : readText(file) };
  }

  /** Called just before Enter is pressed, so that a crash cannot lead to a second delivery. */
  markSent(prompt: QueuedPrompt): void {
    renameSync(prompt.file, `${prompt.file}.sent`);
    prompt.file += '.sent';
  }

  remove({ file }: QueuedPrompt): void {
    rmSync(file, { force: true });
  }

  /** Takes a prompt out of the queue but keeps its text, and returns where. */
  setAside({ file }: QueuedPrompt): string {
    const kept = join(this.dir, `undelivered-${randomUUID().slice(0, 8)}.json`);
    renameSync(file, kept);
    return kept;
  }

  /** Keeps what to send for the turn that has failed, in case it is tried again after a restart. */
  keepFailed(text: string): void {
    rmSync(join(this.dir, FAILED), { force: true });
    format.write(join(this.dir, FAILED), { text });
  }

  failed(): string | undefined {
    return readText(join(this.dir, FAILED));
  }

  private names(): string[] {
    return (existsSync(this.dir) ? readdirSync(this.dir) : []).filter((name) => ENTRY.test(name)).sort();
  }
}

function isAhead(name: string): boolean {
  return name.startsWith(AHEAD);
}

function linked(file: string, name: string): boolean {
  try {
    linkSync(file, name);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

function readText(file: string): string | undefined {
  try {
    return format.read(file)?.text;
  } catch {
    return undefined;
  }
}
