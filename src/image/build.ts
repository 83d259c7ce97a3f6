import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Env, pickEnv } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { run } from '../base/run.ts';
import { buildContext } from './context.ts';
import { OFFICIAL_IMAGE } from './name.ts';

/** Builds the official image with that engine's program, whose progress goes to stderr. */
export async function buildImage(program: string, env: Env, base?: string): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), 'sandmux-image-'));
  try {
    writeContext(dir);
    // The host's network also reaches a proxy or a mirror on its loopback.
    const args = ['build', '--network', 'host', '--tag', OFFICIAL_IMAGE, '--file', join(dir, 'Containerfile')];
    if (base) args.push('--build-arg', `BASE=${base}`);
    const { failed } = await run(program, [...args, dir], { env: pickEnv(env), stdio: ['ignore', 2, 2] });
    if (failed) {
      throw new SandmuxError(
        'the image could not be built; the engine says why above',
        'The build needs its base image, and the Debian and npm registries. `--base IMAGE` takes another base: Debian or Ubuntu, with Node and npm.',
      );
    }
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function writeContext(dir: string): void {
  for (const [path, content] of Object.entries(buildContext())) {
    const file = join(dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    // Modes are copied into the image, where a session may run as any user, so the umask must not count.
    chmodSync(file, 0o644);
  }
}
