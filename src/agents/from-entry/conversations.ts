import type { Conversations, Steering } from '../conversations.ts';
import type { Entry } from '../entry.ts';
import type { Quirks } from '../quirks.ts';
import { fill, fillEnv, fillText, hasId, type Placeholders, wildcard } from '../templates.ts';
import type { History } from '../transcripts.ts';
import type { Patterns } from './patterns.ts';

export function conversationsOf(entry: Entry, patterns: Patterns, quirks: Quirks): Conversations | undefined {
  if (!entry.resume_args?.length && !entry.resume_env?.length) return undefined;
  const { wholeId = (id: string) => id, ...special } = quirks.conversations ?? {};
  const isSaved = (id: string, history: History): boolean =>
    !entry.history_file || hasFile(history, fillText(entry.history_file, forms(id)));
  return {
    historyDir: entry.history_dir ?? entry.state_dir ?? '.',
    movedBy: { variable: '', path: '' },
    otherUses: entry.headless_args ?? ['-h', '--help', '--version'],
    picks: { flags: entry.resume_flags ?? [], withValue: entry.resume_options ?? [] },
    begin: (id) => steering(entry.session_args, entry.session_env, forms(id)),
    resume: (id, history) =>
      isSaved(id, history) ? steering(entry.resume_args, entry.resume_env, forms(wholeId(id, history))) : undefined,
    takesLatest: !hasId(entry.resume_args, entry.resume_env),
    ...(patterns.has('loaded_pattern') && { loaded: patterns.get('loaded_pattern') }),
    ...special,
  };
}

/** The words before the first option are a subcommand, as in `resume ID`. */
function steering(args: string[] = [], env: string[] = [], values: Placeholders): Steering {
  const firstOption = args.findIndex((word) => word.startsWith('-'));
  const words = fill(args, values);
  const subcommand = words.splice(0, firstOption < 0 ? words.length : firstOption);
  return { subcommand, args: words, env: fillEnv(env, values) };
}

function forms(id: string): Placeholders {
  return { id, short_id: id.slice(0, 8) };
}

function hasFile(history: History, glob: string): boolean {
  const descend = (folders: string[], part: string): string[] => {
    const pattern = wildcard(part);
    return folders.flatMap((folder) =>
      history.list(folder).flatMap((name) => (pattern.test(name) ? (folder === '.' ? name : `${folder}/${name}`) : [])),
    );
  };
  return glob.split('/').reduce(descend, ['.']).length > 0;
}
