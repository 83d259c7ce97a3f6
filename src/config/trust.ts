import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { object, record, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { stateDir } from '../base/paths.ts';
import { StoredFormat } from '../base/stored.ts';
import type { ProjectSource } from './files.ts';

/**
 * For each checkout's file, the digest of the content last trusted there. An older content is not trusted again. A
 * damaged record trusts nothing, and the next `sandmux trust` replaces it.
 */
const format = new StoredFormat(() => object({ root: string(), files: record(string(), string()) }), { durable: true });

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
  return Object.values(format.read(recordFile(env, root))?.files ?? {}).includes(digest(text));
}

export async function recordTrust(env: Env, { root, file, text }: ProjectSource): Promise<void> {
  const { withLock } = await import('../base/lock.ts');
  const stored = recordFile(env, root);
  await withLock(stored, () => {
    const others = Object.entries(format.read(stored)?.files ?? {}).filter(([other]) => existsSync(other));
    const files = { ...Object.fromEntries(others), [file]: digest(text) };
    format.update(stored, { root, files });
  });
}

function recordFile(env: Env, root: string): string {
  return join(stateDir(env), 'trust', `${digest(root)}.json`);
}

function digest(text: string): string {
  // Loaded here, since most launches have no project file and need not pay for it.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex');
}
