import { connect } from 'node:net';
import { pickEnv } from '../base/env.ts';
import { CommandNotFoundError } from '../base/errors.ts';
import { userHome } from '../base/paths.ts';
import { signalIfThere } from '../base/process-tree.ts';
import { findProgram } from '../base/programs.ts';
import { contentsOfCommand } from './linux/contents.ts';
import type { HostCommand, Runtime, SandboxSpec } from './runtime.ts';
import { TRAITS } from './traits.ts';

/** Isolates nothing. It runs only when it is asked for by name. */
export const host: Runtime = {
  name: 'host',
  traits: TRAITS.host,
  problem: async () => undefined,
  home: userHome,
  complete: async (spec, env) => ({
    env: { ...pickEnv(env), ...spec.env },
    warnings: ['this session runs on the host with no sandbox: it has all your rights, and no profile limits it'],
  }),

  async start(spec, { attach }) {
    const { pid, exited } = attach(commandFor(spec, spec.argv));
    let ended = false;
    void exited.then(() => (ended = true));
    // Once it has ended, its id may be another's.
    const signal = (name: NodeJS.Signals): void => (ended ? undefined : signalIfThere(-pid, name));
    return {
      exited,
      usage: () => ({ isWriting: false }),
      contents: () => contentsOfCommand(pid),
      dial: async (port) => connect(port, '127.0.0.1'),
      enter: (argv) => commandFor(spec, argv),
      signal,
      pause: async () => signal('SIGSTOP'),
      resume: async () => signal('SIGCONT'),
      setLimits: async () => undefined,
      destroy: async () => signal('SIGKILL'),
    };
  },
};

function commandFor({ env, dir }: SandboxSpec, [program = '', ...args]: string[]): HostCommand {
  const file = findProgram(program, env, dir);
  if (!file) throw new CommandNotFoundError(`${program}: command not found`, 'Check its spelling, and your PATH.');
  return { file, args, env, cwd: dir, keepsDescriptors: true };
}
