import { resolve } from 'node:path';
import { parse } from 'shell-quote';
import { AGENT_NAMES } from '../../agents/agent.ts';
import type { Env } from '../../base/env.ts';
import { describeError, UsageError } from '../../base/errors.ts';
import { expandHome, shortenHome } from '../../base/paths.ts';
import { type Config, inspectConfig } from '../../config/load.ts';
import { listProfiles, resolveProfile } from '../../config/profiles.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { TextField } from '../ui/text-field.ts';
import { accent, bold, joined, type Line, lineWidth, muted } from '../ui/text.ts';
import { isFolder } from './completion.ts';

export interface Row {
  label: string;
  field: TextField | ChoiceField;
  note?: string;
  hidden?: boolean;
}

const CUSTOM = 'custom';
const RUNTIMES = ['sandbox', 'host', 'bwrap', 'podman', 'docker'];

/** One of a few words, chosen with the arrows or by typing its start. */
export class ChoiceField {
  /** Absent until the user has chosen, so that the settings still decide. */
  chosen: string | undefined;
  private typed = '';

  constructor(private readonly source: () => { options: string[]; preset: string }) {}

  get value(): string {
    return this.chosen ?? this.source().preset;
  }

  step(by: number): void {
    const { options } = this.source();
    this.chosen = options.at((options.indexOf(this.value) + by) % options.length);
    this.typed = '';
  }

  type(text: string): void {
    for (const start of [this.typed + text, text].map((typed) => typed.toLowerCase())) {
      const match = this.source().options.find((option) => option.toLowerCase().startsWith(start));
      if (!match) continue;
      [this.chosen, this.typed] = [match, start];
      return;
    }
  }

  /** With the focus it shows its neighbours too, as many as fit. */
  line(columns: number, focused: boolean): Line {
    if (!focused) return this.value;
    const shown = [...this.source().options];
    const draw = (): Line =>
      joined(
        shown.map((option) => (option === this.value ? bold(accent(`‹${option}›`)) : muted(option))),
        '  ',
      );
    while (lineWidth(draw()) > columns && shown.indexOf(this.value) > 1) shown.shift();
    return draw();
  }
}

/** What has been entered for a new session. */
export class Form {
  readonly agent = new ChoiceField(() => ({
    options: [...AGENT_NAMES, CUSTOM],
    preset: this.config?.defaultAgent ?? AGENT_NAMES[0],
  }));
  readonly profile = new ChoiceField(() => ({
    options: this.profiles.map(({ name }) => name),
    preset: this.config?.defaultProfile ?? 'default',
  }));
  readonly runtime = new ChoiceField(() => ({ options: RUNTIMES, preset: this.profileIsHost ? 'host' : 'sandbox' }));
  readonly worktree = new ChoiceField(() => ({ options: ['no', 'yes'], preset: 'no' }));
  readonly command = new TextField('', { placeholder: 'such as: npm run dev' });
  readonly dir = new TextField();
  readonly name = new TextField('', { placeholder: 'automatic' });
  readonly prompt = new TextField('', { placeholder: 'none', multiline: true });
  readonly branch = new TextField('', { placeholder: 'the same as the name' });
  /** Why the settings of this directory cannot be read. */
  settingsProblem: string | undefined;
  private config: Config | undefined;

  constructor(
    private readonly env: Env,
    readonly cwd: string,
  ) {
    this.dir.text = shortenHome(cwd, env);
    this.readSettings();
  }

  get rows(): Row[] {
    const { description } = this.profiles.find(({ name }) => name === this.profile.value) ?? {};
    return [
      { label: 'Agent', field: this.agent },
      { label: 'Command', field: this.command, hidden: !this.isCustom },
      { label: 'Directory', field: this.dir },
      { label: 'Profile', field: this.profile, note: description },
      { label: 'Runs in', field: this.runtime },
      { label: 'Name', field: this.name },
      { label: 'Prompt', field: this.prompt, note: 'Sent as soon as it is ready. Ctrl-J starts a new line.' },
      { label: 'Worktree', field: this.worktree, note: 'A checkout of its own, on a branch of its own.' },
      { label: 'Branch', field: this.branch, hidden: this.worktree.value !== 'yes' },
    ];
  }

  /** The profiles and defaults on offer are those of the directory's project. */
  readSettings(): void {
    try {
      this.config = inspectConfig(this.env, this.dirExists ? this.path : undefined).config;
      this.settingsProblem = undefined;
    } catch (error) {
      this.settingsProblem = describeError(error);
    }
  }

  get isCustom(): boolean {
    return this.agent.value === CUSTOM;
  }

  get dirExists(): boolean {
    return isFolder(this.path);
  }

  request(): LaunchRequest {
    return {
      command: this.isCustom ? splitCommand(this.command.text) : [this.agent.chosen ?? []].flat(),
      dir: this.path,
      name: this.name.text.trim() || undefined,
      profile: this.profile.chosen,
      runtime: this.requestedRuntime(),
      prompt: this.prompt.text.trim() ? this.prompt.text : undefined,
      worktree: this.worktree.value === 'yes' ? this.requestedBranch() : undefined,
    };
  }

  private get path(): string {
    return resolve(this.cwd, expandHome(this.dir.text, this.env));
  }

  private get profiles(): { name: string; description: string }[] {
    return this.config ? listProfiles(this.config) : [];
  }

  private get profileIsHost(): boolean {
    const known = this.profile.chosen === undefined || this.profiles.some(({ name }) => name === this.profile.chosen);
    return !!this.config && known && !isSandboxed(resolveProfile(this.config, this.profile.chosen).settings);
  }

  private requestedRuntime(): LaunchRequest['runtime'] {
    if (this.runtime.chosen !== 'sandbox') return this.runtime.chosen as LaunchRequest['runtime'];
    return this.profileIsHost ? 'auto' : undefined;
  }

  private requestedBranch(): string {
    const branch = this.branch.text.trim() || this.name.text.trim();
    if (!branch) throw new UsageError('a worktree needs a branch', 'Fill in Branch or Name.');
    return branch;
  }
}

/** Plain words become arguments, so `claude --model opus` is still an agent. The rest is for the session's shell. */
export function splitCommand(text: string): string[] {
  if (!text.trim()) throw new UsageError('there is no command to start', 'Fill in Command, or choose an agent.');
  if (/[$`~#]|^\s*\w+=/.test(text) || !/^([^'"\\]|\\.|'[^']*'|"([^"\\]|\\.)*")*$/.test(text)) return ['sh', '-c', text];
  const words = parse(text);
  return words.every((word) => typeof word === 'string') ? words : ['sh', '-c', text];
}
