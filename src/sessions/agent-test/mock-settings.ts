import type { Agent } from '../../agents/agent.ts';
import type { AgentSettings, Entry } from '../../agents/entry.ts';
import { shippedEntry } from '../../agents/shipped.ts';
import { fill, fillEnv, fillText } from '../../agents/templates.ts';
import { type Env, splitAssignment } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { expandHome } from '../../base/paths.ts';
import { looksSecret } from '../../base/secrets.ts';
import { formatValue } from '../../config/format-value.ts';
import { formatPath } from '../../config/source.ts';

export const FAKE_KEY = 'sk-made-up-key-for-the-mock-model';

export interface MockSetUp {
  /** What the settings say of the agent in the trial. */
  entry: Entry;
  /** The variables of the person in the trial: made-up keys, and the mock's address. */
  env: Record<string, string>;
}

/** Points the agent at the mock in the way that a user points it at a gateway, so its key goes through the broker. */
export function pointAtMock({ name, base, entry }: Agent, written: AgentSettings, url: string, user: Env): MockSetUp {
  const { base_url: ownUrl, base_url_variable: urlVariable, key_variables: keyVariables = [] } = entry;
  if (
    !ownUrl &&
    !urlVariable &&
    !JSON.stringify([entry.mock_args, entry.mock_env, entry.mock_files]).includes('{url}')
  ) {
    throw new SandmuxError(
      `sandmux does not know how to point ${name} at a mock model`,
      `In [agents.${name}] set base_url_variable, or put {url} in mock_args, mock_env or mock_files.`,
    );
  }
  const values = { url, key: FAKE_KEY };
  const mockEnv = fillEnv(entry.mock_env, values);
  const address = mockEnv[urlVariable ?? ''] ?? url + (ownUrl ? new URL(ownUrl).pathname.replace(/^\/$/, '') : '');
  const isAddress = (assignment: string): boolean => splitAssignment(assignment)[0] === urlVariable;
  const isSecret = (assignment: string): boolean => {
    const [variable, value = ''] = splitAssignment(assignment);
    return keyVariables.includes(variable) || looksSecret(variable, value);
  };
  const variables = [...(written.env ?? []), ...(entry.mock_env ?? []).filter((one) => !one.includes('{key}'))];
  const files = Object.entries(entry.mock_files ?? {}).map(([path, text]) => [path, fillText(text, { url })]);
  const { base: _base, ...own } = written;
  return {
    entry: {
      ...own,
      extends: base !== name && shippedEntry(base).command ? base : undefined,
      command: own.command && expandHome(own.command, user),
      args: [...(own.args ?? []), ...fill(entry.mock_args, { url })],
      env: fill(variables, { url }).filter((one) => !isAddress(one) && !isSecret(one)),
      files: { ...own.files, ...Object.fromEntries(files) },
      // Where no variable carries the address, this is how the network policy and the broker learn of it.
      base_url:
        ownUrl || (!urlVariable && !Object.values(mockEnv).some((value) => value.startsWith(url)))
          ? address
          : undefined,
    },
    env: {
      ...Object.fromEntries(keyVariables.map((variable) => [variable, FAKE_KEY])),
      ...mockEnv,
      ...(urlVariable && { [urlVariable]: address }),
    },
  };
}

/** One table of a settings file. */
export function tomlTable(path: string[], values: object): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return [`[${formatPath(path)}]`, ...given.map(([key, value]) => `${key} = ${formatValue(value)}`), ''].join('\n');
}
