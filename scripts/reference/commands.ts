import { type Argument, type Command, Help, type Option } from 'commander';
import { createProgram } from '../../src/cli/program.ts';
import { code, prose, sentence, table } from './markdown.ts';

const help = new Help();

export function commandsPage(): string[] {
  return [
    '# Command reference',
    'Every command also takes `--help`. `<word>` is required, `[word]` is optional, and `...` repeats.',
    ...describe(createProgram(), []),
  ];
}

function describe(command: Command, parents: string[]): string[] {
  const path = [...parents, command.name()];
  const children = help.visibleCommands(command).filter((child) => command.commands.includes(child));
  const inner = children.flatMap((child) => describe(child, path));
  // A command that only groups others needs no section of its own.
  if (parents.length > 0 && children.length > 0) return inner;

  const options = command.options.filter((option) => !option.hidden);
  const rows = [
    ...command.registeredArguments.filter((argument) => argument.description || argument.argChoices).map(argumentRow),
    ...options.map(optionRow),
  ];
  return [
    `## ${code([...path, ...command.registeredArguments.map(usageOf)].join(' '))}`,
    sentence(command.description()),
    ...(rows.length > 0 ? [table(['argument or option', 'meaning'], rows)] : []),
    ...inner,
  ];
}

function usageOf(argument: Argument): string {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
}

function argumentRow(argument: Argument): string[] {
  return [code(usageOf(argument)), prose(help.argumentDescription(argument))];
}

function optionRow(option: Option): string[] {
  return [code(option.flags), prose(help.optionDescription(option))];
}
