import type { Command } from 'commander';

/**
 * Declares a group of commands. It runs on every start, so it imports nothing heavy: each action loads its work with
 * `await import(…)`. An action reports failure by throwing a `SandmuxError`, or by setting `process.exitCode`.
 */
export type CommandGroup = (program: Command) => void;
