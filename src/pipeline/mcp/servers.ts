import { randomUUID } from 'node:crypto';
import { type Env, splitAssignment } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { expandHome } from '../../base/paths.ts';
import { looksSecret } from '../../base/secrets.ts';
import { writablePlaces } from '../../base/writable-places.ts';
import { expandVariables, isSseUrl, type McpSetting, splitHeader, variablesIn } from '../../config/mcp.ts';
import { lookUp, type VariableSource } from '../../credentials/env-files.ts';
import { holdsPlaceholder, placeholderFor } from '../../credentials/placeholders.ts';
import { type BrokerPlan, urlDestination } from '../../network/broker/grants.ts';
import { isSandboxed, TRAITS } from '../../runtimes/traits.ts';
import { brokerObstacle } from '../keys/obstacles.ts';
import type { Plan } from '../plan.ts';
import { hostCommand } from './host-command.ts';
import type { PlannedServer, ProgramServer } from './plan.ts';

/** What one server adds to a launch. */
export interface Addition {
  server: PlannedServer;
  grants: BrokerPlan['grants'];
  /** Real values, wherever they go. */
  secrets: string[];
  warnings: string[];
}

/** Makes a launch's servers of their settings, with the user's variables filled in. */
export class ServerPlanner {
  readonly salt: string;

  constructor(
    private readonly plan: Plan,
    private readonly env: Env,
    private readonly sources: VariableSource[],
  ) {
    this.salt = plan.broker?.salt ?? randomUUID();
  }

  /** It throws a `SandmuxError` whose message completes "because …" if the session has to do without the server. */
  planServer(name: string, setting: McpSetting): Addition {
    if (setting.url) return this.byUrl(name, setting.url, setting.headers ?? []);
    return setting.on_host && isSandboxed(this.plan) ? this.onHost(name, setting) : this.inSandbox(name, setting);
  }

  private inSandbox(name: string, setting: McpSetting): Addition {
    const { plan } = this;
    const real = new Map<string, string>();
    const { server, warnings } = program(name, setting, plan.home, (variable) => {
      if (variable === 'HOME') return plan.home;
      // Where the sandbox has a placeholder, or is refused the secret, so it is with the server.
      if (variable in plan.env || variable in plan.settings.secrets) return plan.env[variable];
      const value = lookUp(this.sources, variable);
      if (value && looksSecret(variable, value)) real.set(variable, value);
      return value;
    });
    const exposed = [...(isSandboxed(plan) ? real.keys() : [])].map(
      (variable) =>
        `The sandbox gets the real ${variable}, for the MCP server ${name}. ` +
        `To keep it out, lend it with [sandbox.secrets.${variable}], or run that server with on_host.`,
    );
    return { server, grants: [], secrets: [...real.values()], warnings: [...warnings, ...exposed] };
  }

  private onHost(name: string, setting: McpSetting): Addition {
    const { plan, env } = this;
    if (!TRAITS[plan.runtime].hasHostPrograms && process.platform !== 'linux')
      throw new SandmuxError("on_host cannot reach into the engine's virtual machine");
    const secrets: string[] = [];
    const { server, warnings } = program(name, setting, expandHome('~', env), (variable) => {
      const value = lookUp(this.sources, variable);
      if (value && looksSecret(variable, value)) secrets.push(value);
      return value;
    });
    hostCommand(server, env, writablePlaces(plan, env));
    secrets.push(...Object.entries(server.env).flatMap(([key, value]) => (looksSecret(key, value) ? value : [])));
    const notice = `The MCP server ${name} runs on the host, with all your rights, and the agent can call its tools.`;
    return { server: { ...server, place: 'host' }, grants: [], secrets, warnings: [...warnings, notice] };
  }

  private byUrl(name: string, written: string, headerLines: string[]): Addition {
    const { plan } = this;
    if (isSandboxed(plan) && plan.settings.network === 'denied')
      throw new SandmuxError('the profile has network = "denied"');
    const valueOf = (variable: string): string | undefined => lookUp(this.sources, variable);
    const url = expandVariables(written, valueOf);
    const hosts = urlDestination(url);
    if (hosts.length === 0) throw new SandmuxError('its url is not an http or https address');
    const inUrl = variablesIn(written).filter((variable) => looksSecret(variable, valueOf(variable) ?? ''));
    const secrets = inUrl.flatMap((variable) => valueOf(variable) ?? []);
    const reasons = inUrl.map((variable) => `${variable}, because only a header's token can be lent`);
    const obstacle = brokerObstacle(plan, this.env);
    const grants: Addition['grants'] = [];

    const lend = (line: string): [string, string] => {
      const [header, text] = splitHeader(line);
      const value = expandVariables(text, valueOf).trim();
      if (/[^\t -~]/.test(value))
        throw new SandmuxError(`its header ${header} has a character that no header can hold`);
      const [, scheme = '', token = ''] = /^((?:Bearer|Basic|Token) +)?(.*)$/i.exec(value) ?? [];
      const [variable] = variablesIn(text);
      if (!token || holdsPlaceholder(token) || !(variable ?? looksSecret(header, value))) return [header, value];
      const title = variable ?? `${header} header`;
      secrets.push(token);
      if (obstacle) {
        reasons.push(`${title}, because ${obstacle}`);
        return [header, value];
      }
      grants.push({ name: variable ?? `mcp.${name} ${header}`, value: token, hosts, headers: [header.toLowerCase()] });
      return [header, scheme + placeholderFor(token, this.salt)];
    };
    const headers = Object.fromEntries(headerLines.map(lend));
    return {
      server: { name, place: 'url', url, headers, isSse: isSseUrl(url), urlHoldsSecret: inUrl.length > 0 },
      ...{ grants, secrets },
      warnings: isSandboxed(plan)
        ? reasons.map((why) => `For the MCP server ${name} the sandbox gets the real ${why}.`)
        : [],
    };
  }
}

function program(
  name: string,
  { command = '', args = [], env: entries = [] }: McpSetting,
  home: string,
  valueOf: (variable: string) => string | undefined,
): { server: ProgramServer; warnings: string[] } {
  const fill = (text: string): string => expandVariables(expandHome(text, { HOME: home }), valueOf);
  const env: Record<string, string> = {};
  const warnings: string[] = [];
  for (const [variable, text] of entries.map(splitAssignment)) {
    const value = text === undefined ? valueOf(variable) : fill(text);
    if (value === undefined) warnings.push(`${variable} is not set here, so the MCP server ${name} does not get it`);
    else env[variable] = value;
  }
  return { server: { name, place: 'sandbox', argv: [command, ...args].map(fill), env }, warnings };
}
