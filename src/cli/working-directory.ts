import { UsageError } from '../base/errors.ts';

export function workingDirectory(): string {
  try {
    return process.cwd();
  } catch {
    throw new UsageError('the current directory has been removed', 'Change to one that exists.');
  }
}
