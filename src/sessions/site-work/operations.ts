import { createWriteStream, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { array, string } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { dataDir } from '../../base/paths.ts';
import { run } from '../../base/run.ts';
import { readSession } from '../../records/read.ts';
import { type AnyOperation, type AtSite, operation } from '../../sites/operation.ts';
import { text } from '../../sites/snapshot.ts';
import { removeSession } from '../remove.ts';

/** Clones the bundle that comes on the stream, and returns where. */
export const receiveProject = operation('receive-project', string(), async (_: null, at) => {
  const dir = projectDir(at);
  const bundle = `${dir}.bundle`;
  mkdirSync(dirname(dir), { recursive: true, mode: 0o700 });
  await pipeline(at.stream, createWriteStream(bundle));
  const cloned = existsSync(dir) ? undefined : await run('git', ['clone', '-q', bundle, dir], { env: at.env });
  rmSync(bundle);
  if (cloned?.failed) throw new SandmuxError(`the project could not be unpacked: ${cloned.stderr}`);
  return dir;
});

export const removeAtSite = operation('remove', array(text), async (options: { force?: boolean }, at) => {
  const session = readSession(at.env, at.id);
  const remarks = session ? await removeSession(session, at.env, options) : [];
  rmSync(projectDir(at), { recursive: true, force: true });
  return remarks;
});

export const workOperations: AnyOperation[] = [receiveProject, removeAtSite];

function projectDir({ env, id }: AtSite): string {
  return join(dataDir(env), '../projects', id);
}
