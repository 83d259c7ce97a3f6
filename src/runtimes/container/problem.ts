import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { callEngine, type Engine, findClient } from './engine.ts';

/** Why this engine cannot work here, if it cannot. */
export async function engineProblem(engine: Engine, env: Env, quick = false): Promise<SandmuxError | undefined> {
  try {
    const client = findClient(engine, env);
    if (quick) return undefined;
    // `info` would do, but takes several times as long, and Docker's succeeds with no daemon.
    const { ok, output } = await callEngine(client, ['ps', '--quiet', '--last', '1']);
    return ok ? undefined : explainEngineError(engine, output);
  } catch (error) {
    if (error instanceof SandmuxError) return error;
    throw error;
  }
}

/** Turns what the engine printed into a cause and a cure. */
export function explainEngineError(engine: Engine, output: string): SandmuxError {
  const { title } = engine;
  const socket = /(?:unix|tcp|ssh):\/\/[^\s"]*[^\s.:,;"]/.exec(output)?.[0];
  const where = socket ? ` at ${socket}` : '';
  if (/(connect|dial).*permission denied|permission denied.*connect/is.test(output)) {
    return new SandmuxError(
      `you have no permission to use ${title}'s socket${where}`,
      'Join the group that owns it (for Docker: `sudo usermod -aG docker $USER`) and log in again, or use rootless Podman.',
    );
  }
  if (/(cannot|unable to|failed to|error during) connect/i.test(output)) {
    return new SandmuxError(`${title} is not running${where}`, engine.start);
  }
  if (/subuid|newuidmap|insufficient UIDs/.test(output)) {
    return new SandmuxError(
      `rootless ${title} has no subordinate ids for you: ${lastError(output)}`,
      'Install uidmap, run `sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 $USER`, then `podman system migrate`.',
    );
  }
  if (/container-init binary|lookup init binary/.test(output)) {
    return new SandmuxError(`${title} has no init program for containers`, 'Install the package catatonit.');
  }
  if (/keep-id/.test(output)) {
    return new SandmuxError(
      `${title} cannot map your user into a container: ${lastError(output)}`,
      'sandmux needs Podman 4.3 or later.',
    );
  }
  return new SandmuxError(`${title} failed: ${lastError(output)}`, `Check that \`${engine.name} run\` works for you.`);
}

/** Engines print their warnings first and a pointer to their help last. */
export function lastError(output: string): string {
  const lines = output.split('\n').filter((line) => line.trim() && !/^(See|Run) '.*--help'/.test(line));
  const last = lines.at(-1) ?? 'it gave no reason';
  return last.replace(/^(docker: |Error: |Error response from daemon: )+/, '').slice(0, 600);
}
