import type { Conversations } from '../../agents/conversations.ts';
import { agentOf } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { normalizePrompt } from '../../base/prompt-text.ts';
import { ownArgs, type Plan } from '../plan.ts';

const PROMPT_OPTIONS = ['--prompt', '--prompt-interactive'];

/** The user's arguments without those that pick a conversation or give a first prompt, which a resume must not repeat. */
export function argsForResume(args: string[], { flags, withValue }: Conversations['picks']): string[] {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const valued = [...withValue, ...PROMPT_OPTIONS];
  return options.filter((arg, index) => {
    const previous = options[index - 1];
    if (flags.includes(arg) || valued.includes(arg.replace(/=.*/s, ''))) return false;
    if (arg.startsWith('-')) return true;
    return !valued.includes(previous ?? '') && !isPrompt(arg, previous);
  });
}

/** A word that follows an option is taken as its value. One that follows a value is a prompt if it reads like one. */
function isPrompt(word: string, previous: string | undefined): boolean {
  if (previous === undefined) return !/^[./~]\S*$/.test(word);
  return !/^-[^=]*$/.test(previous) && /\s/.test(word) && !/^[./~]/.test(word);
}

/** Linux refuses an argument of 128 KiB. */
const MAX_BYTES = 127 * 1024;
const USE_NEW = 'Use `sandmux new --prompt`, which types it.';

/** `run` has no queue, so there the first prompt is an argument. */
export function withFirstPrompt(plan: Plan, prompt: string): Plan {
  const text = normalizePrompt(prompt);
  const args = agentOf(plan)?.interaction.firstPrompt?.(text);
  if (!args)
    throw new UsageError(`sandmux knows no argument that gives ${plan.agent ?? 'this command'} a prompt`, USE_NEW);
  if (Buffer.byteLength(text) > MAX_BYTES) throw new UsageError('the prompt is too long for an argument', USE_NEW);
  if (ownArgs(plan).includes('--')) {
    throw new UsageError(`the arguments of ${plan.agent} have a prompt too, after "--"`, 'Give only one of the two.');
  }
  return { ...plan, argv: [...plan.argv, ...args] };
}
