import type { CommandGroup } from '../command.ts';

export const reviewCommands: CommandGroup = () => undefined;
