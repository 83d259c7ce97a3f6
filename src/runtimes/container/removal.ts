import type { Env } from '../../base/env.ts';
import { findHostProgram } from '../../base/programs.ts';
import { spawn } from '../../base/spawn.ts';
import { callEngine, type Client, type Engine, findClient } from './engine.ts';
import { explainEngineError } from './problem.ts';

export const SESSION_LABEL = 'sandmux.session';

const REMOVE = ['rm', '--force', '--volumes'];

export async function removeContainer(client: Client, name: string): Promise<void> {
  await callEngine(client, [...REMOVE, name]);
}

/**
 * Has the container removed if this process dies before it calls the returned function. The guest also ends when its
 * tunnel does, but not while it is paused, and nothing inside is trusted.
 */
export function removeOnDeath({ file, env }: Client, name: string): () => void {
  const args = ['-c', 'read _ || exec "$@"', 'sandmux-reaper', file, ...REMOVE, name];
  const reaper = spawn('/bin/sh', args, { env, cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  reaper.on('error', () => undefined).unref();
  reaper.stdin.on('error', () => undefined);
  return () => void reaper.stdin.end('\n');
}

/** Removes what a session left when its reaper died too, as in a power cut. It throws if the engine does not answer. */
export async function sweepContainers(engine: Engine, sessionId: string, env: Env): Promise<void> {
  if (!findHostProgram(engine.name, env)) return;
  const client = findClient(engine, env);
  const filter = `label=${SESSION_LABEL}=${sessionId}`;
  const { ok, output } = await callEngine(client, ['ps', '--all', '--quiet', '--filter', filter]);
  if (!ok) throw explainEngineError(engine, output);
  await Promise.all(output.split('\n').flatMap((id) => (id ? [removeContainer(client, id)] : [])));
}
