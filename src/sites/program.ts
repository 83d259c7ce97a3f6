import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { packageRoot } from '../base/paths.ts';
import { findHostProgram } from '../base/programs.ts';
import { run } from '../base/run.ts';

const OWN_FILES = ['dist', 'package.json', 'sandbox.toml', 'src/agents/agents.toml'];
const PTY_FILES = ['package.json', 'LICENSE', 'lib', 'prebuilds'];
/** A site has no `run`, no dashboard and no queue of its own. */
const NOT_NEEDED = /\/(dist\/cache|dist\/lib\/(run|window)\.js|prebuilds\/win32-\w+)$/;

/** This sandmux, as it is sent to a site. */
export interface Program {
  /** A gzipped tar file. */
  archive: Uint8Array;
  digest: string;
}

/** The package and node-pty, which has a binary for each system. The other libraries are in the bundles. */
export async function packProgram(env: Env, extraFiles: Record<string, string> = {}): Promise<Program> {
  const tar = findHostProgram('tar', env);
  if (!tar) throw new SandmuxError('tar is not installed', 'Install it, as with `sudo apt install tar`.');
  const pty = dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));
  const staging = mkdtempSync(join(tmpdir(), 'sandmux-site-'));
  try {
    const options = { recursive: true, dereference: true, filter: (path: string) => !NOT_NEEDED.test(path) };
    for (const file of OWN_FILES) cpSync(join(packageRoot, file), join(staging, file), options);
    for (const file of PTY_FILES.filter((name) => existsSync(join(pty, name)))) {
      cpSync(join(pty, file), join(staging, 'node_modules/node-pty', file), options);
    }
    for (const [name, text] of Object.entries(extraFiles)) writeFileSync(join(staging, name), text);
    const packed = await run(tar, ['-czf', '-', '.'], {
      ...{ env: { ...env, COPYFILE_DISABLE: '1' }, cwd: staging },
      ...({ encoding: 'buffer', stripFinalNewline: false } as const),
    });
    if (packed.failed) throw new SandmuxError(`tar failed: ${Buffer.from(packed.stderr).toString().trim()}`);
    return { archive: packed.stdout, digest: digestOf(staging) };
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

function digestOf(folder: string): string {
  const hash = createHash('sha256');
  for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    hash.update(entry.name).update(entry.isDirectory() ? digestOf(path) : readFileSync(path));
  }
  return hash.digest('hex').slice(0, 12);
}
