import { tomlString } from '../../base/text.ts';
import type { InstructionRoute } from '../agent.ts';
import type { Entry } from '../entry.ts';
import { takeOption } from '../options.ts';
import type { Quirks } from '../quirks.ts';
import { fill, optionOf } from '../templates.ts';

export function instructionOf(entry: Entry, quirks: Quirks): InstructionRoute | undefined {
  const { instruction_args: inline = [], instruction_file_args: byFile = [] } = entry;
  if (inline.length + byFile.length === 0) return undefined;
  const viaFile: InstructionRoute['viaFile'] = (text, { home, id }) => {
    const path = `.sandmux/instruction-${id}.md`;
    return { path, content: text, args: fill(byFile, { file: `${home}/${path}` }) };
  };
  return {
    args: (text) => fill(inline, { text, quoted_text: tomlString(text) }),
    ...(byFile.length > 0 && { viaFile }),
    fileOptions: [optionOf(byFile) ?? []].flat(),
    takeOwn: (args) => {
      const { value, rest } = takeOption(args, [optionOf(inline) ?? []].flat());
      return { text: value, rest };
    },
    ...quirks.instruction,
  };
}
