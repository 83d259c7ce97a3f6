import type { Argument, Command, Option } from 'commander';

/** Where the next word of a command line falls. */
interface Position {
  command: Command;
  /** The arguments that this command already has. */
  operands: string[];
  /** The option whose value comes next. */
  option?: Option;
  argument?: Argument;
  optionsEnded: boolean;
}

export function locate(program: Command, words: string[]): Position {
  const at: Position = { command: program, operands: [], optionsEnded: false };
  for (const word of words) {
    if (at.option) at.option = undefined;
    else if (word === '--' && !at.optionsEnded) at.optionsEnded = true;
    else if (/^-./.test(word) && !at.optionsEnded) at.option = optionWithValue(at.command, word);
    else takeOperand(at, word);
  }
  const declared = at.command.registeredArguments;
  const last = declared.at(-1);
  return { ...at, argument: declared[at.operands.length] ?? (last?.variadic ? last : undefined) };
}

export function optionWithValue(command: Command, flag: string): Option | undefined {
  return command.options.find((option) => option.required && [option.short, option.long].includes(flag));
}

function takeOperand(at: Position, word: string): void {
  const child = at.command.commands.find((command) => [command.name(), ...command.aliases()].includes(word));
  if (child && at.operands.length === 0) {
    at.command = child;
    return;
  }
  // In a launch, all that follows the command's name belongs to that command.
  if (at.command.registeredArguments[at.operands.length]?.name() === 'command') at.optionsEnded = true;
  at.operands.push(word);
}
