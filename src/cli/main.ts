import { execute } from './execute.ts';
import { createProgram } from './program.ts';
import { reviveLinks } from './sites/revive.ts';

execute(createProgram(process.argv[2]).hook('preAction', reviveLinks));
