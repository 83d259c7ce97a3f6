import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';

export const doctorCommands: CommandGroup = (program) => {
  program
    .command('doctor')
    .description('check this machine, and say how to mend it')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./doctor.ts')).doctor(options));
};
