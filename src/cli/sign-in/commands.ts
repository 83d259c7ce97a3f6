import type { CommandGroup } from '../command.ts';

export const signInCommands: CommandGroup = () => undefined;
