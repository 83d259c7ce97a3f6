import type { Options } from 'execa';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { type Env, splitAssignment } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { Folder } from '../base/folder.ts';
import { run } from '../base/run.ts';
import { printable } from '../base/text.ts';
import { homeFile, type HomeFile } from './files.ts';

export interface Exported {
  env: Record<string, string>;
  files: Record<string, HomeFile>;
}

/** The `cfg` credential tool. */
export class Cfg {
  constructor(
    private readonly program: string,
    private readonly env: Env,
  ) {}

  async hasProfiles(prefix: string): Promise<boolean> {
    return (await this.run(['--has-profiles', prefix], { timeout: 10_000 })).ok;
  }

  /** Opens its picker on the terminal. `undefined` means that the user chose none. */
  async select(prefix: string): Promise<string | undefined> {
    const { ok, stdout } = await this.run(['--select', prefix], { stdin: 'inherit', stderr: 'inherit', timeout: 0 });
    if (!ok) throw new SandmuxError('no cfg profile was picked, so nothing was started');
    return stdout.trim() || undefined;
  }

  /** `scratch` is a new folder for it to write the files in. */
  async export(profile: string, scratch: string): Promise<Exported> {
    mkdirSync(scratch, { mode: 0o700 });
    await this.exporting(profile, ['--export-file', '--base-dir', scratch]);
    const env = parseExports(await this.exporting(profile, ['--export-env']));
    return { env, files: Object.fromEntries(filesIn(new Folder(scratch), '')) };
  }

  private async exporting(profile: string, args: string[]): Promise<string> {
    const { ok, stdout, stderr } = await this.run([profile, ...args]);
    if (ok) return stdout;
    throw new SandmuxError(
      `cfg could not export the profile "${profile}": ${printable(stderr.trim()) || 'it gave no reason'}`,
      'Check the name with cfg, or pass `--credentials default` to start without it.',
    );
  }

  private async run(args: string[], options: Options = {}): Promise<{ ok: boolean; stdout: string; stderr: string }> {
    const common = { env: this.env, cwd: '.', timeout: 120_000 } as const;
    const { failed, stdout, stderr } = await run(this.program, args, { ...common, ...options });
    return { ok: !failed, stdout: String(stdout ?? ''), stderr: String(stderr ?? '') };
  }
}

/** Reads `export KEY='value'` lines as a shell would split them, and expands and runs nothing. */
export function parseExports(text: string): Record<string, string> {
  const words = parse(text.replace(/^(#.*\n)+/, ''), (name) => `$${name}`).filter((word) => word !== 'export');
  const entries = words.map((word) => {
    const [name, value] = typeof word === 'string' ? splitAssignment(word) : [''];
    if (/^[A-Za-z_]\w*$/.test(name) && value !== undefined && !value.includes('\0')) return [name, value];
    // The text is not quoted here, since it holds secrets.
    throw new SandmuxError(
      "cfg --export-env printed something other than export KEY='value' lines",
      'If this cfg is another program, set `cfg = false` in the profile.',
    );
  });
  return Object.fromEntries(entries) as Record<string, string>;
}

function filesIn(folder: Folder, path: string): [string, HomeFile][] {
  const content = path === '' ? undefined : folder.read(path);
  if (!content) return folder.list(path).flatMap((name) => filesIn(folder, join(path, name)));
  return [[path, { ...homeFile(content), executable: Boolean((folder.stat(path)?.mode ?? 0) & 0o100) }]];
}

/** What `credentials` stands for in one launch: a saved set, or `cfg` profiles. */
export interface Source {
  /** Tells this launch's home from others. */
  name: string;
  set: string;
  exported: Exported;
  /** Set where the user was asked. */
  picked?: string;
  /** Set for a preview, which neither asks nor exports. */
  pending?: boolean;
}
