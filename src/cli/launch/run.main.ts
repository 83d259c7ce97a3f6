// `sandmux run` has a bundle of its own, which loads sooner than the one with every command.
import './head-start.ts';

import { execute } from '../execute.ts';
import { rootCommand } from '../root.ts';
import { runCommand } from './run-command.ts';

const program = rootCommand();
runCommand(program);
execute(program);
