import { collect, type Plumbing } from '../../base/collect.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { contains } from '../../base/paths.ts';
import { findHostProgram, pathDirs } from '../../base/programs.ts';
import type { Repository } from './project.ts';

export type ConfigPair = readonly [key: string, value: string];

interface Setup {
  file: string;
  cwd: string;
  env: Record<string, string>;
  config: readonly ConfigPair[];
  /** Lets git finish when sandmux is killed, so that it leaves no lock and no half-moved branch. */
  detached: boolean;
}

interface Outcome {
  code: number;
  stdout: Buffer;
  stderr: string;
}

const PASSED_ON =
  /^(HOME|XDG_(CONFIG_HOME|RUNTIME_DIR)|TZ|EMAIL|GIT_(AUTHOR|COMMITTER)_\w+|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|GNUPGHOME|GPG_TTY|SSH_AUTH_SOCK|DISPLAY)$/;

const FIXED_ENV = {
  LC_ALL: 'C',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  // A partial clone fetches what it lacks, through a transport that its configuration names.
  GIT_ALLOW_PROTOCOL: 'none',
};

const RUN_NOTHING: ConfigPair[] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['submodule.recurse', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

/** A pipe in the place of `.gitignore` makes git wait for ever. */
const TIME_LIMIT_MS = 300_000;

/**
 * The one way in which sandmux starts git on the host. It runs no hook, file monitor or transport. Filters and drivers
 * have names of the configuration's choosing, and are dealt with in `open-repository.ts` and `store.ts`.
 */
export class Git {
  private constructor(private readonly setup: Setup) {}

  static in(checkout: string, env: Env): Git {
    const file = findHostProgram('git', env, [checkout]);
    if (!file) throw new SandmuxError('git is not installed', 'Install git 2.38 or newer, then try again.');
    const PATH = pathDirs(env)
      .filter((dir) => !contains(checkout, dir))
      .join(':');
    const variables = { ...pickEnv(env, (name) => PASSED_ON.test(name)), ...FIXED_ENV, PATH: PATH || '/usr/bin:/bin' };
    return new Git({ file, cwd: checkout, env: variables, config: RUN_NOTHING, detached: false });
  }

  with({ env, config = [], ...rest }: Partial<Omit<Setup, 'file'>>): Git {
    const { setup } = this;
    return new Git({ ...setup, ...rest, env: { ...setup.env, ...env }, config: [...setup.config, ...config] });
  }

  /** The trimmed output of a command that must succeed. */
  async text(args: string[], input?: string | Buffer): Promise<string> {
    return (await this.bytes(args, input)).toString().trimEnd();
  }

  /** The fields of `-z` output, as raw names. */
  async fields(args: string[], input?: string | Buffer): Promise<string[]> {
    return splitFields(await this.bytes(args, input));
  }

  /** The output of a command that answers "no" with status 1, which gives `undefined`. */
  async ask(args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.run(args, { accept: [0, 1] });
    return code === 0 ? stdout.toString().trimEnd() : undefined;
  }

  async bytes(args: string[], input?: string | Buffer): Promise<Buffer> {
    return (await this.run(args, { input })).stdout;
  }

  async run(args: string[], { accept = [0], ...plumbing }: Plumbing & { accept?: number[] }): Promise<Outcome> {
    const { file, cwd, env, config, detached } = this.setup;
    const options = { cwd, env: { ...env, ...configVariables(config) }, ...plumbing, detached, timeout: TIME_LIMIT_MS };
    const { ending, ...outcome } = await collect(file, args, options);
    if (accept.includes(outcome.code)) return outcome;
    throw new SandmuxError(`git ${args[0]} failed in ${cwd}`, outcome.stderr.trim() || ending);
  }
}

/** Unlike `-c`, these variables can carry a key that has `=` in it. */
function configVariables(config: readonly ConfigPair[]): Record<string, string> {
  const variables = config.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(config.length) };
}

/** A file's name need not be UTF-8, so names from git are kept raw: one character for each byte. */
export function splitFields(output: Buffer): string[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function joinFields(fields: string[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(''), 'latin1');
}

export function readableName(raw: string): string {
  return Buffer.from(raw, 'latin1').toString();
}

export function pathOf(checkout: string, raw: string): Buffer {
  return Buffer.concat([Buffer.from(`${checkout}/`), Buffer.from(raw, 'latin1')]);
}

export interface Setting {
  /** `system`, `global`, `local` or `worktree`. */
  scope: string;
  key: string;
  value: string;
}

export interface OpenRepository extends Repository {
  /** Acts on the user's repository, with every filter and hook of its configuration switched off; see `lfsFilter`. */
  git: Git;
  settings: Setting[];
}
