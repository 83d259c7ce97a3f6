import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { distFile, ensureRuntimeDir } from '../../base/paths.ts';
import { shortSocketPath } from '../../base/sockets.ts';
import { spawn } from '../../base/spawn.ts';
import { linkDir, linkSocket } from '../paths.ts';

/** Connects to a site's link, and starts that if there is none. */
export async function dialLink(env: Env, site: string): Promise<Socket> {
  ensureRuntimeDir(env);
  mkdirSync(linkDir(env, site), { recursive: true, mode: 0o700 });
  let problem = '';
  // One that has nothing left to do may end just as it is called.
  for (let attempt = 0; attempt < 3; attempt++) {
    const socket = await dial(linkSocket(env, site));
    if (socket) return socket;
    problem = await startLink(env, site);
  }
  throw new SandmuxError(`the link to ${site} could not be started`, problem || 'Run `sandmux doctor`.');
}

export async function dial(path: string): Promise<Socket | undefined> {
  const short = shortSocketPath(path);
  const socket = connect(short.path);
  return once(socket, 'connect')
    .then(
      () => socket,
      () => undefined,
    )
    .finally(() => short.release());
}

/** Resolves when the link listens, or has found another that does, or has failed: then with its words. */
async function startLink(env: Env, site: string): Promise<string> {
  const link = spawn(process.execPath, [distFile('sandmux.js'), 'site', 'link', site], {
    env: { ...env, MALLOC_ARENA_MAX: '1' },
    cwd: '/',
    // Also so that nothing that it starts can ask on the caller's terminal.
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let stderr = '';
  link.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  await Promise.race([once(link.stdout, 'data'), once(link, 'close')]);
  link.stdout.destroy();
  link.stderr.destroy();
  link.unref();
  return stderr.trim();
}
