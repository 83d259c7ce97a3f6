import type { CommandGroup } from '../command.ts';

export const settingsCommands: CommandGroup = () => undefined;
