import { type Env, pickEnv } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import { call } from '../../base/spawn.ts';
import { IMAGE_USER } from '../../image/name.ts';

/** All in which Podman and Docker differ. */
export interface Engine {
  name: 'podman' | 'docker';
  title: string;
  oldest: string;
  /** How to get it going when it is installed but does not answer. */
  start: string;
  /** Its own flags of `run`. */
  runArgs: string[];
  identity(host: User): Identity;
  /** The keys that would detach a terminal from the container. Empty means none. */
  detachKeys(env: Env): string;
}

export interface User {
  uid: number;
  gid: number;
}

/** Who the host's user is inside, and the flags that make it so. */
export interface Identity {
  user: User;
  args: string[];
}

const SHM_SIZE = '2g';

/** For a client that reads an empty list as Ctrl-P Ctrl-Q, and would hold back each Ctrl-P. */
const KEYS_NOBODY_TYPES = 'ctrl-^,ctrl-],ctrl-^,ctrl-_,ctrl-@,ctrl-],ctrl-_,ctrl-@';

export const ENGINES: Record<Engine['name'], Engine> = {
  podman: {
    name: 'podman',
    title: 'Podman',
    oldest: '4.3',
    start: 'On macOS, run `podman machine init` once, then `podman machine start`. `podman info` shows more.',
    runArgs: [
      // Left alone, Podman adds writable folders, a limit of 2048 tasks, and the host's proxy variables with their passwords.
      '--read-only-tmpfs=false',
      '--image-volume=ignore',
      '--pids-limit=-1',
      '--http-proxy=false',
      // Without its own RAM disks, Podman 5 makes /dev/shm read-only.
      `--tmpfs=/dev/shm:rw,exec,nosuid,nodev,mode=1777,size=${SHM_SIZE}`,
      // After `--no-healthcheck`, Podman 5 cannot `update` the container.
      '--health-cmd=none',
    ],
    identity: (host) =>
      host.uid === 0
        ? { user: host, args: [] }
        : { user: IMAGE_USER, args: [`--userns=keep-id:uid=${IMAGE_USER.uid},gid=${IMAGE_USER.gid}`] },
    // Only a local Podman honours the empty list. On macOS it is always remote.
    detachKeys: (env) =>
      process.platform !== 'linux' || env.CONTAINER_HOST || env.CONTAINER_CONNECTION ? KEYS_NOBODY_TYPES : '',
  },
  docker: {
    name: 'docker',
    title: 'Docker',
    oldest: '20.10',
    start: 'Start it with `sudo systemctl start docker`, or open Docker Desktop.',
    runArgs: [`--shm-size=${SHM_SIZE}`, '--no-healthcheck'],
    identity: (host) => ({ user: host, args: ['--userns=host'] }),
    detachKeys: () => KEYS_NOBODY_TYPES,
  },
};

/** The engine's program on this machine, with the environment that tells it where its settings and socket are. */
export interface Client {
  engine: Engine;
  file: string;
  env: Record<string, string>;
}

export function findClient(engine: Engine, env: Env, workspaces: string[] = []): Client {
  const file = findHostProgram(engine.name, env, workspaces);
  if (!file) {
    throw new SandmuxError(
      `${engine.title} is not installed`,
      `Install ${engine.name} with your package manager, or choose another runtime.`,
    );
  }
  // Newer Docker clients advertise on the terminal after a command.
  return { engine, file, env: { ...pickEnv(env), DOCKER_CLI_HINTS: 'false' } };
}

/** Runs one command of the engine to its end. It never throws. */
export function callEngine({ file, env }: Client, args: string[]): Promise<{ ok: boolean; output: string }> {
  return call(file, args, env);
}
