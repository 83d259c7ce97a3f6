import type { Agent } from '../../agents/agent.ts';
import { shippedEntry } from '../../agents/shipped.ts';
import { agentsOf } from '../../agents/table.ts';
import { shortenHome } from '../../base/paths.ts';
import { agentAddresses } from '../../config/address.ts';
import type { Config } from '../../config/config.ts';
import { formatValue } from '../../config/format-value.ts';
import { inspectConfig } from '../../config/load.ts';
import { formatPath } from '../../config/source.ts';
import { knownAgent, valueAt } from '../../config/view.ts';
import { programOf } from '../../sessions/agent-test/installed.ts';
import { type JsonOption, report, warn } from '../output.ts';
import { formatTable } from '../table.ts';
import { workingDirectory } from '../working-directory.ts';

export function listAgents(options: JsonOption): void {
  const config = shownConfig();
  const agents = agentsOf(config).map((agent) => summarize(agent, config));
  report(options, agents, () =>
    formatTable([
      ['AGENT', 'TITLE', 'ENTRY', 'TESTED ON', 'PROGRAM'],
      ...agents.map((agent) => [
        agent.default ? `${agent.name} *` : agent.name,
        agent.title,
        agent.builtIn
          ? `built-in${agent.changed ? ', changed' : ''}`
          : agent.extends
            ? `extends ${agent.extends}`
            : 'own',
        agent.testedVersion ?? '',
        agent.path ? shortenHome(agent.path, process.env) : 'not installed',
      ]),
    ]),
  );
}

/** The text is a table that a settings file could hold. */
export function showAgent(given: string | undefined, options: JsonOption): void {
  const config = shownConfig();
  const name = knownAgent(config, given ?? config.defaultAgent);
  const rows = agentAddresses(name).flatMap((address) => {
    const { value, from } = valueAt(config, address);
    const source = from.map(({ origin, profile }) => (profile ? `${origin} ${profile}` : origin)).join(' + ');
    return source && value !== undefined ? [{ key: address.name, value, source }] : [];
  });
  const entry = Object.fromEntries(rows.map(({ key, value }) => [key, value]));
  const sources = Object.fromEntries(rows.map(({ key, source }) => [key, source]));
  report(options, { name, entry, sources }, () =>
    [
      `[${formatPath(['agents', name])}]`,
      ...rows.map(
        ({ key, value, source }) => `${key} = ${formatValue(value)}${source === 'built-in' ? '' : `  # ${source}`}`,
      ),
    ].join('\n'),
  );
}

interface Summary {
  name: string;
  title: string;
  default: boolean;
  builtIn: boolean;
  /** Whether a settings file overrides keys of a built-in agent. */
  changed: boolean;
  extends: string | null;
  command: string;
  path: string | null;
  testedVersion: string | null;
}

function summarize(agent: Agent, config: Config): Summary {
  const { name, title, command, entry } = agent;
  const builtIn = shippedEntry(name).command !== undefined;
  return {
    ...{ name, title, default: name === config.defaultAgent, builtIn, changed: builtIn && name in config.agents },
    extends: entry.extends ?? null,
    command,
    path: programOf(agent, process.env) ?? null,
    testedVersion: entry.tested_version ?? null,
  };
}

function shownConfig(): Config {
  const { config, untrusted } = inspectConfig(process.env, workingDirectory());
  if (untrusted) warn(`${untrusted.file} is left out, because it is not trusted. Review it: sandmux trust`);
  return config;
}
