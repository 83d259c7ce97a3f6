import type { Agent } from '../agent.ts';
import { type AgentSettings, type Entry, entryOf } from '../entry.ts';
import type { AgentSignIn } from '../home.ts';
import { keyBytes } from '../keys.ts';
import type { OwnSettings } from '../own-settings.ts';
import type { Quirks } from '../quirks.ts';
import { shippedEntry } from '../shipped.ts';
import { fill, fillEnv } from '../templates.ts';
import { conversationsOf } from './conversations.ts';
import { homeOf, setUpOf } from './home.ts';
import { instructionOf } from './instruction.ts';
import { hasOwnProvider, modelsOf, takesSignIn } from './models.ts';
import { Patterns } from './patterns.ts';
import { statusOf } from './status.ts';

export function makeAgent(name: string, settings: AgentSettings = {}, quirks: Quirks = {}): Agent {
  const base = settings.base ?? name;
  const [entry, shipped] = [entryOf(name, settings), shippedEntry(base)];
  const patterns = new Patterns(entry, shipped);
  const isOnOwnProvider = hasOwnProvider(entry, shipped);
  const { prompt_args: promptArgs = [] } = entry;
  return {
    name,
    base,
    entry,
    title: entry.title ?? name,
    command: entry.command ?? name,
    install: entry.install,
    yolo: {
      args: entry.yolo_args,
      env: fillEnv(entry.yolo_env),
      unless: entry.mode_options ?? entry.yolo_args?.filter((word) => word.startsWith('-')) ?? [],
      off: entry.no_yolo_args,
    },
    ungated: quirks.ungated,
    instruction: instructionOf(entry, quirks),
    interaction: {
      status: statusOf(entry, patterns, quirks),
      conversations: conversationsOf(entry, patterns, quirks),
      helpers: quirks.helpers,
      firstPrompt: promptArgs.length > 0 ? (text) => fill(promptArgs, { text }) : undefined,
      interruptKeys: entry.interrupt_keys?.map(keyBytes).join('') || undefined,
    },
    hosts: { model: entry.model_hosts ?? [], signIn: entry.sign_in_hosts ?? [], quiet: entry.quiet_hosts ?? [] },
    disallowTools: quirks.disallowTools ?? ((names) => ({ unsupported: names })),
    providerTools: quirks.providerTools ?? [],
    projectFiles: entry.project_files ?? [],
    home: homeOf(entry, quirks),
    signIn: signInOf(entry, shipped, quirks, isOnOwnProvider || settings.model_hosts ? name : base),
    models: modelsOf(entry, shipped, quirks),
    ownSettings: ownSettingsOf(entry, quirks, isOnOwnProvider),
    setUp: (situation) => setUpOf(entry, quirks, situation),
  };
}

function signInOf(entry: Entry, shipped: Entry, quirks: Quirks, owner: string): AgentSignIn {
  const { furtherFiles = [], login, ...special } = quirks.signIn ?? {};
  const files = entry.credential_files ?? [];
  return {
    ...special,
    ...(hasOwnProvider(entry, shipped) && { manyProviders: false, forwarded: false }),
    owner,
    files: [...files, ...furtherFiles],
    signsIn: files.length,
    keyVariables: entry.key_variables ?? special.keyVariables ?? [],
    tokenUrls: entry.token_urls,
    login: { ...login, args: (takesSignIn(entry, shipped) && entry.login_args) || [] },
  };
}

/** The user's own choice of provider would take the place of the entry's, so it then stays behind. */
function ownSettingsOf({ prompt_file: promptFile }: Entry, quirks: Quirks, isOnOwnProvider: boolean): OwnSettings {
  const own: OwnSettings = {
    file: '',
    userFiles: () => [],
    restrictions: [],
    providers: [],
    ignored: [],
    promptFiles: () => (promptFile ? [[promptFile]] : []),
    ...quirks.ownSettings,
  };
  return isOnOwnProvider ? { ...own, providers: [], ignored: [...own.ignored, ...own.providers] } : own;
}
