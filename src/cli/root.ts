import { Command } from 'commander';
import { sweepAndWarn } from './sweep.ts';

/** The program, with what its commands inherit. */
export function rootCommand(): Command {
  return new Command('sandmux')
    .hook('preAction', sweepAndWarn)
    .exitOverride()
    .enablePositionalOptions()
    .showHelpAfterError('  Add --help to see how it is called.')
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, 'sandmux: ')) });
}
