import type { CommandGroup } from '../command.ts';

export const containerCommands: CommandGroup = () => undefined;
