import type { SetUp, Situation } from '../home.ts';
import type { Provider } from '../models.ts';
import { providers as known } from '../opencode/providers.ts';
import type { Quirks } from '../quirks.ts';
import { type InputBox, paragraphAt, type View } from '../status-rules.ts';

const MODELS_FILE = '.pi/agent/models.json';

/** It has OpenCode's names for these. Where that has two variables for a key, it reads the last. */
const providers = 'anthropic openai google mistral openrouter groq xai deepseek cerebras moonshotai'
  .split(' ')
  .map((id): Provider => {
    const { variables = [], hosts = [], tokenUrls, address } = known[id] ?? {};
    return {
      id,
      keyVariables: variables.slice(-1),
      hosts,
      tokenUrls,
      urlVariable: address?.variable,
      usesSignIn: true,
    };
  });

/** It takes a base URL only from a file. */
function setUp({ own }: Situation): SetUp {
  const moved = providers.flatMap(({ id = '', urlVariable = '' }) => {
    const url = own[urlVariable];
    return url ? [[id, { baseUrl: id === 'google' ? url.replace(/(\/v1beta)?\/*$/, '/v1beta') : url }] as const] : [];
  });
  return moved.length > 0 ? { settings: { [MODELS_FILE]: { providers: Object.fromEntries(moved) } } } : {};
}

/** Its input box has no mark, and lies between the last two lines across the screen. */
function boxRows({ rows }: View): [top: number, bottom: number] | undefined {
  const [top, bottom] = rows.flatMap((row, y) => (/^───.*───$/.test(row.trimEnd()) ? y : [])).slice(-2);
  return top === undefined || bottom === undefined ? undefined : [top, bottom];
}

function inputBox(view: View): InputBox | undefined {
  const box = boxRows(view);
  return box && (view.rows.slice(box[0] + 1, box[1]).some((row) => row.trim()) ? 'filled' : 'empty');
}

export const pi: Quirks = {
  home: { settings: { [MODELS_FILE]: [] }, user: { movedBy: {}, copies: [], keys: {} } },
  signIn: { keyVariables: providers.flatMap(({ keyVariables }) => keyVariables), manyProviders: true },
  models: { variables: /^PI_CACHE_RETENTION$/, providers: () => providers },
  setUp,
  status: (patterns) => ({
    inputBox,
    // A reply may begin with the same word, but is not in colour.
    failure: (view) => {
      const above = view.rows.slice(0, boxRows(view)?.[0]);
      const top = above.findLastIndex((row, y) => row.trim() && !above[y - 1]?.trim());
      const isError = patterns.get('failed_pattern').test(above[top] ?? '') && view.colourAt(1, top) !== undefined;
      return isError
        ? paragraphAt(
            above.map((row) => ` ${row}`),
            top,
          )
        : undefined;
    },
  }),
};
