import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { SandmuxError, UsageError } from '../base/errors.ts';
import { readIfExists, writeAtomic } from '../base/files.ts';
import { stateDir } from '../base/paths.ts';
import type { ProjectSource } from './files.ts';
import { isTable } from './source.ts';

const VERSION = 1;

/** For each checkout's file, the digest of the content last trusted there. An older content is not trusted again. */
type Digests = Record<string, unknown>;

/** The project's file has settings that the user has not accepted. A caller that can ask shows `changes` first. */
export class UntrustedError extends UsageError {
  readonly file: string;

  constructor(
    private readonly env: Env,
    private readonly source: ProjectSource,
    readonly changes: string[],
  ) {
    super(
      `${source.file} is new or has changed, and a project's settings can widen its sandbox`,
      'See what it changes with `sandmux config check`, and accept it with `sandmux trust`.',
    );
    this.file = source.file;
  }

  /** Trusts the content that `changes` describes, whatever the file holds by now. */
  trust(): Promise<void> {
    return recordTrust(this.env, this.source);
  }
}

export function isTrusted(env: Env, { root, text }: ProjectSource): boolean {
  return Object.values(readDigests(recordFile(env, root))).includes(digest(text));
}

export async function recordTrust(env: Env, { root, file, text }: ProjectSource): Promise<void> {
  const { withLock } = await import('../base/lock.ts');
  const record = recordFile(env, root);
  await withLock(record, () => {
    const others = Object.entries(readDigests(record)).filter(([other]) => existsSync(other));
    const files = { ...Object.fromEntries(others), [file]: digest(text) };
    writeAtomic(record, `${JSON.stringify({ version: VERSION, root, files }, null, 2)}\n`);
  });
}

function recordFile(env: Env, root: string): string {
  return join(stateDir(env), 'trust', `${digest(root)}.json`);
}

/** A damaged record trusts nothing, and the next `sandmux trust` replaces it. */
function readDigests(record: string): Digests {
  const text = readIfExists(record)?.toString() ?? '{}';
  let stored: { version?: number; files?: unknown };
  try {
    stored = { ...JSON.parse(text) };
  } catch {
    return {};
  }
  if ((stored.version ?? 0) > VERSION) {
    throw new SandmuxError(`${record} was written by a newer sandmux`, 'Upgrade sandmux, or remove that file.');
  }
  return stored.version === VERSION && isTable(stored.files) ? stored.files : {};
}

function digest(text: string): string {
  // Loaded here, since most launches have no project file and need not pay for it.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex');
}
