import { engineWorld, type EngineKind, runtimeOf } from '../../../fixtures/engines/index.ts';
import { World } from '../../../fixtures/harness/index.ts';
import type { Outcome, RunOptions } from '../../../fixtures/harness/world.ts';

export type Kind = EngineKind | 'bwrap-root' | 'bwrap-ordinary';

/** One topic of the suite. It adds its tests, which get a new subject with these `[sandbox]` settings from `setUp`. */
export type Topic = (
  test: (name: string, body: () => Promise<void>) => void,
  setUp: (settings?: string) => Promise<Subject>,
) => void;

/** A world whose default runtime is the one under test. */
export class Subject {
  private constructor(
    readonly kind: Kind,
    readonly world: World,
  ) {}

  static async create(kind: Kind, sandboxSettings = ''): Promise<Subject> {
    const embedded = kind === 'bwrap-root' || kind === 'bwrap-ordinary';
    const settings = `[sandbox]\nruntime = "${embedded ? 'bwrap' : runtimeOf(kind)}"\n${sandboxSettings}\n`;
    const world = embedded
      ? new World({ settings, user: kind === 'bwrap-root' ? 'current' : 'ordinary' })
      : await engineWorld(kind, { settings });
    return new Subject(kind, world);
  }

  /** Runs a shell script in a sandbox, on pipes. */
  run(script: string, options?: RunOptions & { flags?: string[] }): Promise<Outcome> {
    return this.world.sandmux(['run', ...(options?.flags ?? []), 'sh', '-c', script], options);
  }

  /** Like `run`, for a script of which every line must succeed. Returns its trimmed output. */
  ok(script: string, options?: RunOptions & { flags?: string[] }): Promise<string> {
    return this.world.ok(['run', ...(options?.flags ?? []), 'sh', '-ec', script], options);
  }

  /** Starts a session in tmux, and waits until its script has begun. */
  async start(name: string, script: string, flags: string[] = []): Promise<void> {
    await this.world.ok(['new', '--name', name, ...flags, 'sh', '-c', `echo begun; ${script}`]);
    await this.world.untilLogs(name, 'begun');
  }

  /** The host's ids of the processes with exactly this command line. */
  async processes(commandLine: string): Promise<string[]> {
    return (await this.world.exec(['pgrep', '--full', '--exact', commandLine])).stdout.split('\n').filter(Boolean);
  }
}
