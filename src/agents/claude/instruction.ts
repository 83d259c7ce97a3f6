import type { InstructionRoute } from '../instruction.ts';
import { takeOption } from '../options.ts';

const FLAG = '--append-system-prompt';

export const instruction: InstructionRoute = {
  args: (text) => [FLAG, text],
  viaFile: (text, { home, id }) => {
    const path = `.sandmux/instruction-${id}.md`;
    return { path, content: text, args: [`${FLAG}-file`, `${home}/${path}`] };
  },
  fileOptions: [`${FLAG}-file`],
  takeOwn: (args) => {
    const { value, rest } = takeOption(args, [FLAG]);
    return { text: value, rest };
  },
};
