import { rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { SandmuxError } from '../../base/errors.ts';
import { writeAtomic } from '../../base/files.ts';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { fromPortable, type PortableSettings } from '../../config/portable.ts';
import { fileContent } from '../../credentials/files.ts';
import type { Context } from '../../pipeline/plan.ts';
import { filesDir } from '../../records/paths.ts';
import type { AtSite } from '../../sites/operation.ts';
import type { Launch } from '../start.ts';
import type { Cargo } from './cargo.ts';

/** What `statfs` calls tmpfs and ramfs. */
const IN_RAM = [0x01021994, 0x858458f6];

/** At the site: what the pipeline is to take in place of this machine's settings and keys. It writes nothing. */
export function unpackCargo(cargo: Cargo, at: AtSite): Pick<Context, 'env' | 'config' | 'usersPart' | 'source'> {
  const { settings, usersPart, source } = cargo;
  return { ...unpackSettings(settings, at), usersPart: { ...usersPart, home: usersHome(at) }, source };
}

export function unpackSettings(settings: PortableSettings, { env }: AtSite): Pick<Context, 'env' | 'config'> {
  const dir = ensureRuntimeDir(env);
  // A supervisor gets its plan through that folder.
  if (!IN_RAM.includes(statfsSync(dir).type)) {
    throw new SandmuxError(
      `${dir} at the site is not in RAM, so your keys would touch its disk`,
      'There, point XDG_RUNTIME_DIR at a private folder on a tmpfs, or mount one on /dev/shm.',
    );
  }
  return { env, config: fromPortable(settings) };
}

/** The check of `--until-check` is a command of its own, which has to plan a sandbox like the session's. */
export function withCargoForChecks(launch: Launch, cargo: Cargo, at: AtSite): Launch {
  const { plan, env } = launch;
  const { usersPart, source } = unpackCargo(cargo, at);
  const file = { path: 'cargo.json', content: JSON.stringify({ settings: cargo.settings, usersPart, source }) };
  return {
    ...launch,
    plan: { ...plan, runFiles: [...plan.runFiles, file] },
    env: { ...env, SANDMUX_CARGO: join(plan.runDir, file.path) },
  };
}

/** Puts the user's files where the supervisor will look for them. They go with the session's other files. */
export function writeHomeFiles({ homeFiles }: Cargo, at: AtSite): void {
  removeHomeFiles(at);
  for (const [path, file] of Object.entries(homeFiles))
    writeAtomic(join(usersHome(at), path), fileContent(file), {
      mode: file.executable ? 0o700 : 0o600,
      durable: false,
    });
}

export function removeHomeFiles(at: AtSite): void {
  rmSync(usersHome(at), { recursive: true, force: true });
}

function usersHome({ env, id }: AtSite): string {
  return join(filesDir(env, id), 'users-home');
}
