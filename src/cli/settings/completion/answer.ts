import type { Command } from 'commander';
import { printable } from '../../../base/text.ts';
import { locate, optionWithValue } from './position.ts';
import { type Candidates, valuesOfArgument, valuesOfOption } from './values.ts';

/** Answers a completion script. The last word is the one being typed, and may be empty. */
export function printAnswer(program: Command, words: string[]): void {
  const current = words.at(-1) ?? '';
  const { kind = 'words', entries = [] } = candidates(program, words.slice(0, -1), current);
  const lines = entries
    .filter(([word]) => word.startsWith(current))
    .map((entry) => entry.map((text = '') => printable(text).replace(/\s/g, ' ')).join('\t'));
  process.stdout.write(`${[kind, ...lines].join('\n')}\n`);
}

function candidates(program: Command, before: string[], current: string): Candidates {
  const { command, operands, option, argument, optionsEnded } = locate(program, before);
  const help = command.createHelp();
  if (option) return valuesOfOption(option);

  if (current.startsWith('-') && !optionsEnded) {
    const [flag = ''] = current.split('=');
    const joined = current.includes('=') && optionWithValue(command, flag);
    if (joined)
      return { entries: valuesOfOption(joined).entries?.map(([word, ...rest]) => [`${flag}=${word}`, ...rest]) };
    return { entries: help.visibleOptions(command).map((one) => [one.long ?? one.flags, one.description]) };
  }
  if (argument) return valuesOfArgument(argument, command, operands);
  const children = operands.length === 0 ? help.visibleCommands(command) : [];
  return { entries: children.map((child) => [child.name(), help.subcommandDescription(child)]) };
}
