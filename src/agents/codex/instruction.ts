import { parse } from 'toml';
import { tomlString } from '../../base/toml-string.ts';
import type { InstructionRoute } from '../instruction.ts';
import { takeOption } from '../options.ts';

const KEY = 'developer_instructions';

export const instruction: InstructionRoute = {
  // Codex reads the value as TOML first, so bare text such as `true` or `"a" # c` would not arrive as written.
  args: (text) => ['--config', `${KEY}=${tomlString(text)}`],
  viaFile: (text, { id }) => ({
    path: `.codex/sandmux-${id}.config.toml`,
    content: `${KEY} = ${tomlString(text)}\n`,
    args: ['--profile', `sandmux-${id}`],
  }),
  fileOptions: ['--profile', '-p'],
  takeOwn: (args) => {
    const { value, rest } = takeOption(args, ['--config', '-c'], (pair) => pair.split('=')[0]?.trim() === KEY);
    return { text: value && decode(value.slice(value.indexOf('=') + 1)), rest };
  },
};

/** As Codex does: a TOML string where it is one, else the text itself. */
function decode(raw: string): string {
  try {
    const { value } = parse(`value = ${raw}`) as { value: unknown };
    return typeof value === 'string' ? value : raw;
  } catch {
    return raw;
  }
}
