import type { CommandGroup } from '../command.ts';

export const promptCommands: CommandGroup = () => undefined;
