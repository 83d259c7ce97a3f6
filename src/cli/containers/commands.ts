import type { CommandGroup } from '../command.ts';
import { JSON_FLAG } from '../output.ts';

export const containerCommands: CommandGroup = (program) => {
  program
    .command('image')
    .description('manage the image that Podman and Docker sessions run in')
    .command('build')
    .description('build the official image')
    .option('--base <image>', 'build on this Debian or Ubuntu image, which has Node and npm')
    .option('--runtime <name>', 'podman, docker, or auto for the first that works', 'auto')
    .option(...JSON_FLAG)
    .action(async (options) => (await import('./image-build.ts')).imageBuild(options, process.env));
};
