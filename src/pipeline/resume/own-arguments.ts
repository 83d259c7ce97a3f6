import type { Conversations } from '../../agents/conversations.ts';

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
