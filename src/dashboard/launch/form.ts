import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { parse } from 'shell-quote';
import { agentsOf, findAgent } from '../../agents/table.ts';
import type { Env } from '../../base/env.ts';
import { describeError, UsageError } from '../../base/errors.ts';
import { expandHome, realPath, shortenHome, userHome } from '../../base/paths.ts';
import { type Config, inspectConfig } from '../../config/load.ts';
import { listProfiles, resolveProfile } from '../../config/profiles.ts';
import { suggest } from '../../config/suggest.ts';
import { findProject } from '../../git/core/project.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import type { GroupShape } from '../../sessions/tasks/group.ts';
import { TextField } from '../ui/text-field.ts';
import { ChoiceField } from './choice-field.ts';
import { isFolder } from './completion.ts';
import { type LastChoices, readLastChoices, saveLastChoices } from './last-choices.ts';

export interface Row {
  label: string;
  field: TextField | ChoiceField;
  note?: string;
  hidden?: boolean;
  /** It is hidden until the form is unfolded. */
  rare?: boolean;
}

const CUSTOM = 'custom';
const HERE = 'this machine';
const RUNTIMES = ['sandbox', 'host', 'bwrap', 'podman', 'docker'];
const WORDS_IN_BRANCH = 3;

/** What has been entered for a new session. */
export class Form {
  readonly agent: ChoiceField = new ChoiceField(
    () => ({
      options: [...this.agentNames, CUSTOM],
      preset: this.config?.defaultAgent ?? this.agentNames[0] ?? CUSTOM,
      last: this.last.agent,
    }),
    () => this.recallTexts(),
  );
  readonly profile = new ChoiceField(() => ({
    options: this.profiles.map(({ name }) => name),
    preset: this.config?.defaultProfile ?? 'default',
    last: this.last.profile,
  }));
  readonly runtime = new ChoiceField(() => ({
    options: RUNTIMES,
    preset: this.profileIsHost ? 'host' : 'sandbox',
    last: this.last.runtime,
  }));
  readonly worktree = new ChoiceField(() => ({ options: ['no', 'yes'], preset: 'no', last: this.last.worktree }));
  readonly site = new ChoiceField(() => ({ options: [HERE, ...(this.config?.sites.keys() ?? [])], preset: HERE }));
  readonly command = new TextField('', { placeholder: 'such as: npm run dev' });
  readonly dir = new TextField();
  readonly name = new TextField('', { placeholder: 'automatic' });
  readonly prompt = new TextField('', { placeholder: 'none', multiline: true });
  readonly branch = new TextField('', { placeholder: 'from the name, or else the prompt' });
  readonly model = new TextField('', { placeholder: "the agent's own choice" });
  readonly rivals = new TextField('', { placeholder: 'no other agent' });
  readonly count = new TextField('', { placeholder: '1' });
  readonly untilCheck = new TextField('', { placeholder: 'no' });
  readonly adopt = new TextField('', { placeholder: 'none' });
  /** Whether the rarer rows show. One that has a value always does. */
  unfolded = false;
  /** Why the settings of this directory cannot be read. */
  settingsProblem: string | undefined;
  private config: Config | undefined;
  private last: LastChoices = {};
  /** The texts that were filled in from `last`. */
  private readonly recalled = new Map<TextField, string>();

  constructor(
    private readonly env: Env,
    readonly cwd: string,
  ) {
    this.dir.text = shortenHome(cwd, env);
    this.readSettings();
  }

  get rows(): Row[] {
    const { isCustom, unfolded } = this;
    const { description } = this.profiles.find(({ name }) => name === this.profile.value) ?? {};
    const rare = (label: string, field: TextField, note: string, applies = true): Row => ({
      ...{ label, field, note, rare: true },
      hidden: !applies || (!unfolded && !field.text && !this.recalled.get(field)),
    });
    const others = this.agentNames.filter((name) => name !== this.agent.value).slice(0, 2);
    return [
      { label: 'Agent', field: this.agent },
      { label: 'Command', field: this.command, hidden: !isCustom },
      { label: 'Directory', field: this.dir },
      { label: 'Profile', field: this.profile, note: description },
      { label: 'Runs in', field: this.runtime },
      {
        label: 'Site',
        field: this.site,
        note: 'At a site it goes on while this machine sleeps.',
        hidden: !this.config?.sites.size,
      },
      { label: 'Name', field: this.name },
      { label: 'Prompt', field: this.prompt, note: 'Sent as soon as it is ready. Ctrl-J starts a new line.' },
      { label: 'Worktree', field: this.worktree, note: 'A checkout of its own, on a branch of its own.' },
      { label: 'Branch', field: this.branch, hidden: this.worktree.value !== 'yes' },
      { label: 'Model', field: this.model, note: "By the agent's own name for it.", hidden: !this.takesModel },
      rare(
        'Also give to',
        this.rivals,
        `More agents for the same prompt, such as: ${others.join(', ')}. Each gets a worktree, and C compares them.`,
        !isCustom,
      ),
      rare('Count', this.count, 'How many sessions of each agent get the prompt, each in a worktree.'),
      rare(
        'Until check',
        this.untilCheck,
        "How often a failure of the profile's check goes back to the agent.",
        !isCustom,
      ),
      rare(
        'Adopt',
        this.adopt,
        'The id of a conversation that you began outside sandmux. The session goes on with a copy.',
        !isCustom,
      ),
    ];
  }

  /** The profiles, defaults and last choices on offer are those of the directory's project. */
  readSettings(): void {
    try {
      this.config = inspectConfig(this.env, this.dirExists ? this.path : undefined).config;
      this.settingsProblem = undefined;
    } catch (error) {
      this.settingsProblem = describeError(error);
    }
    if (this.dirExists) this.last = readLastChoices(this.env, this.project);
    this.recallTexts();
  }

  /** Keeps the choices for the project's next form. To run without a sandbox is a choice for one launch only. */
  remember(): void {
    const { agent, profile, runtime, last, isCustom } = this;
    saveLastChoices(this.env, this.project, {
      agent: agent.chosen,
      command: isCustom ? this.command.text : last.command,
      profile: this.profileIsHost ? undefined : profile.chosen,
      runtime: runtime.chosen === 'host' ? undefined : runtime.chosen,
      worktree: this.worktree.chosen,
      untilCheck: this.untilCheck.text.trim(),
      models: isCustom ? last.models : { ...last.models, [agent.value]: this.model.text.trim() },
    });
  }

  get isCustom(): boolean {
    return this.agent.value === CUSTOM;
  }

  get dirExists(): boolean {
    return isFolder(this.path);
  }

  /** `undefined` for a single session. */
  group(): GroupShape | undefined {
    const count = wholeNumber('Count', this.count);
    const rivals = this.isCustom ? [] : (this.rivals.text.toLowerCase().match(/[^\s,]+/g) ?? []);
    const each = [...new Set([this.agent.value, ...rivals.map((rival) => this.agentNamed(rival))])];
    const shape = { count: count === 1 ? undefined : count, each: each.length > 1 ? each : undefined };
    return shape.count || shape.each ? shape : undefined;
  }

  request(): LaunchRequest {
    const group = this.group();
    const ofAgent = { model: this.takesModel ? filled(this.model) : undefined, adopt: filled(this.adopt) };
    return {
      command: this.isCustom ? splitCommand(this.command.text) : [(!group?.each && this.agent.chosen) || []].flat(),
      dir: this.path,
      name: filled(this.name),
      profile: this.profile.chosen,
      runtime: this.requestedRuntime(),
      ...(this.site.value !== HERE && { on: this.site.value }),
      prompt: this.prompt.text.trim() ? this.prompt.text : undefined,
      worktree: this.worktree.value === 'yes' ? this.requestedBranch(group !== undefined) : undefined,
      ...(!this.isCustom && { ...ofAgent, untilCheck: wholeNumber('Until check', this.untilCheck) }),
    };
  }

  private get path(): string {
    return resolve(this.cwd, expandHome(this.dir.text, this.env));
  }

  private get project(): string {
    return findProject(realPath(this.path), userHome(this.env)).root;
  }

  private get agentNames(): string[] {
    return agentsOf(this.config).map(({ name }) => name);
  }

  private get takesModel(): boolean {
    const entry = findAgent(this.agent.value, this.config?.agents)?.entry;
    return !this.isCustom && !!(entry?.model_args?.length || entry?.model_env?.length);
  }

  private get profiles(): { name: string; description: string }[] {
    return this.config ? listProfiles(this.config) : [];
  }

  private get profileIsHost(): boolean {
    const known = this.profile.chosen === undefined || this.profiles.some(({ name }) => name === this.profile.chosen);
    return !!this.config && known && !isSandboxed(resolveProfile(this.config, this.profile.chosen).settings);
  }

  /** What the user has typed stays. */
  private recallTexts(): void {
    const { command, untilCheck, models = {} } = this.last;
    const texts = new Map([
      [this.command, command],
      [this.untilCheck, untilCheck],
      [this.model, Object.hasOwn(models, this.agent.value) ? models[this.agent.value] : undefined],
    ]);
    for (const [field, text = ''] of texts) {
      const earlier = this.recalled.get(field) ?? '';
      if (text !== earlier && field.text === earlier) field.text = text;
      this.recalled.set(field, text);
    }
  }

  private agentNamed(typed: string): string {
    const found = this.agentNames.find((name) => name.toLowerCase() === typed);
    if (!found) throw new UsageError(`"${typed}" is no agent`, suggest(typed, this.agentNames, 'agents'));
    return found;
  }

  private requestedRuntime(): LaunchRequest['runtime'] {
    if (this.runtime.chosen !== 'sandbox') return this.runtime.chosen as LaunchRequest['runtime'];
    return this.profileIsHost ? 'auto' : undefined;
  }

  /** A group names its own branches. Otherwise the random end keeps a made-up name from being an existing branch. */
  private requestedBranch(isGroup: boolean): string | undefined {
    const given = filled(this.branch) ?? filled(this.name);
    if (given || isGroup) return given;
    const words = this.prompt.text.toLowerCase().match(/[\p{L}\p{N}]{1,12}/gu) ?? ['work'];
    return [...words.slice(0, WORDS_IN_BRANCH), randomBytes(2).toString('hex')].join('-');
  }
}

function filled(field: TextField): string | undefined {
  return field.text.trim() || undefined;
}

function wholeNumber(label: string, field: TextField): number | undefined {
  const text = filled(field);
  if (text === undefined || /^[1-9]\d{0,5}$/.test(text)) return text === undefined ? undefined : Number(text);
  throw new UsageError(`${label} is "${text}"`, 'It takes a whole number from 1 up, or nothing.');
}

/** Plain words become arguments, so `claude --model opus` is still an agent. The rest is for the session's shell. */
export function splitCommand(text: string): string[] {
  if (!text.trim()) throw new UsageError('there is no command to start', 'Fill in Command, or choose an agent.');
  if (/[$`~#]|^\s*\w+=/.test(text) || !/^([^'"\\]|\\.|'[^']*'|"([^"\\]|\\.)*")*$/.test(text)) return ['sh', '-c', text];
  const words = parse(text);
  return words.every((word) => typeof word === 'string') ? words : ['sh', '-c', text];
}
