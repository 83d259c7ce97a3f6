// What the laptop runs in a session's pod.
import { statSync } from 'node:fs';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { distFile } from '../../base/paths.ts';
import { run } from '../../base/run.ts';
import { ServerConnection, type Transport } from '../connection.ts';
import { packProgram, type Program } from '../program.ts';
import type { Kubectl } from './kubectl.ts';
import { SUPERVISOR_CONTAINER } from './pod.ts';
import { installCommand, NO_PROGRAM, POD_IS_LEAVING, SERVER_COMMAND, WANTED } from './scripts.ts';

/** A session that does not run keeps its pod for as long as a connection is open. */
const IDLE_MS = 10_000;
const INSTALL_MS = 600_000;
/** kubectl's own last line after a command that has failed. */
const EXIT_NOTE = /^command terminated with exit code \d+$/m;
const POD_IS_GONE =
  /pods ".*" not found|container not found|completed pod|container is not (created|running)|task .* not found|stopped (container|state)|CONTAINER_EXITED/;
const KILLED = [137, 143];

/** The pod ended just as it was wanted, and another try will get the next. */
export class PodLeftError extends SandmuxError {
  constructor(site: string) {
    super(`the session's pod at ${site} ends each time that it has started`, 'Try again in a moment.');
  }
}

let packed: { builtAt: number; program: Promise<Program> } | undefined;

/** Packed once for all sessions of a group or of a drained node, and again after an upgrade. */
export function currentProgram(env: Env): Promise<Program> {
  const builtAt = statSync(distFile('sandmux.js')).ctimeMs;
  if (packed?.builtAt !== builtAt) {
    packed = { builtAt, program: packProgram(env) };
    packed.program.catch(() => (packed = undefined));
  }
  return packed.program;
}

/** Puts the program on the session's volume, unless that has it. */
export async function install(kubectl: Kubectl, pod: string, { archive, digest }: Program): Promise<void> {
  const [file, ...args] = execArgv(kubectl, pod, installCommand(digest));
  const child = run(file, args, { env: kubectl.env, stdin: 'pipe', timeout: INSTALL_MS });
  child.stdin.on('error', () => undefined);
  child.stdout.once('data', (said: Buffer) => WANTED.startsWith(said.toString().trim()) && child.stdin.end(archive));
  const { failed, exitCode = null, stderr } = await child;
  if (!failed) return;
  if (hasLeft(stderr, exitCode)) throw new PodLeftError(kubectl.site);
  if (!EXIT_NOTE.test(stderr)) throw kubectl.failure(stderr);
  const { cause } = kubectl.explain(stderr.replace(EXIT_NOTE, ''));
  throw new SandmuxError(
    `sandmux could not be copied to the session's volume: ${cause}`,
    'Check that the volume has room, and that its class honours fsGroup.',
  );
}

/** Gives nothing where the volume has no program yet. */
export async function openServer(kubectl: Kubectl, pod: string): Promise<ServerConnection | undefined> {
  const { site, env } = kubectl;
  let end = { stderr: '', exitCode: null as number | null };
  const explain: Transport['explain'] = (stderr, exitCode) => {
    end = { stderr, exitCode };
    const explained = kubectl.explain(stderr.replace(EXIT_NOTE, ''));
    if (!EXIT_NOTE.test(stderr)) return explained;
    return { ...explained, cure: `Run \`sandmux site setup ${site}\`, which says what the namespace lacks.` };
  };
  const argv = execArgv(kubectl, pod, SERVER_COMMAND);
  return ServerConnection.open({ site, env, argv, explain, idleMs: IDLE_MS }).catch((error: unknown) => {
    if (end.exitCode === NO_PROGRAM) return undefined;
    throw hasLeft(end.stderr, end.exitCode) ? new PodLeftError(site) : error;
  });
}

function execArgv(kubectl: Kubectl, pod: string, command: string[]): [string, ...string[]] {
  return kubectl.argv(['exec', '-i', pod, '-c', SUPERVISOR_CONTAINER, '--', ...command]);
}

function hasLeft(stderr: string, exitCode: number | null): boolean {
  return POD_IS_GONE.test(stderr) || [POD_IS_LEAVING, ...KILLED].includes(exitCode ?? 0);
}
