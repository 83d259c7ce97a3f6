#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { describeError, SandmuxError } from '../base/errors.ts';
import { containerCommands } from './containers/commands.ts';
import { note } from './output.ts';
import { policyCommands } from './policy/commands.ts';
import { promptCommands } from './prompts/commands.ts';
import { reviewCommands } from './review/commands.ts';
import { settingsCommands } from './settings/commands.ts';
import { signInCommands } from './sign-in/commands.ts';

const program = new Command('sandmux').exitOverride().enablePositionalOptions();
for (const group of [
  promptCommands,
  policyCommands,
  reviewCommands,
  settingsCommands,
  signInCommands,
  containerCommands,
])
  group(program);
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && 2;
  else {
    note(describeError(error));
    process.exitCode = error instanceof SandmuxError ? error.exitCode : 1;
  }
}
