// The settings and flags that name something of this machine. At a site they would mean something else, or nothing.
import { existsSync } from 'node:fs';
import { isAbsolute, normalize, resolve } from 'node:path';
import { KEYS_BESIDE } from '../../agents/models.ts';
import { splitAssignment } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { contains, expandHome, userHome } from '../../base/paths.ts';
import { REFERENCE } from '../../config/mcp.ts';
import { formatMount, type MountSetting } from '../../config/mount.ts';
import type { PortableSettings } from '../../config/portable.ts';
import type { Settings } from '../../config/settings.ts';
import { readDestination } from '../../network/broker/grants.ts';
import { formatTarget, isLoopback, type Target, urlTarget } from '../../network/host.ts';
import type { Plan } from '../../pipeline/plan.ts';
import { findSite } from '../../sites/table.ts';
import type { SiteLaunch } from '../sites/plan.ts';

const OR_HERE = 'or start the session on this machine';

export function refuseLocalSettings({ plan, request, env, site }: SiteLaunch, { agents, mcp }: PortableSettings): void {
  const refuse = (what: string, cure: string): never => {
    throw new UsageError(`${what}, and cannot apply at ${site}`, `${cure}, ${OR_HERE}.`);
  };
  if (request.adopt !== undefined) refuse('--adopt names a conversation of this machine', 'Leave it out');
  for (const mount of plan.settings.mounts.filter(isOutsideProject)) {
    const name = request.mount?.includes(mount) ? '--mount' : `mounts in the profile ${plan.profile}`;
    refuse(`${name} names ${formatMount(mount)}, a path of this machine`, 'Take it out');
  }
  const own = [userHome(env), plan.project.root].filter((dir) => dir !== '/');
  const check = (name: string, texts: (string | undefined)[], cure: string): void => {
    const path = texts.find((text) => text && own.some((dir) => contains(dir, text.replace(/^--?[\w-]+=/, ''))));
    if (path) refuse(`${name} names ${path}, a path of this machine`, cure);
  };
  const byName = 'Name a program that is on PATH there, or a path relative to the project';
  const asPath = (command?: string): string | undefined => command && expandHome(command, env);
  check('the command', request.command.slice(0, 1), byName);
  if (plan.agent) check(`agents.${plan.agent}.command`, [asPath(agents[plan.agent]?.command)], byName);
  for (const [name, { command, args = [], on_host }] of Object.entries(mcp)) {
    if (on_host) refuse(`mcp.${name}.on_host runs a program on this machine`, `Use a profile without ${name}`);
    check(`[mcp.${name}]`, [command, ...args], byName);
  }
  for (const [name, value = env[name]] of plan.settings.env.map(splitAssignment))
    check(`the variable ${name}`, value?.split(':') ?? [], 'Leave it out of `env` and -e');
}

/** An optional mount is passed over, as it is wherever its path is missing. */
export function withoutLocalMounts(
  { request, env, site }: SiteLaunch,
  settings: Settings,
): { settings: Settings; warnings: string[] } {
  const local = settings.optional_mounts.filter(isOutsideProject);
  return {
    settings: { ...settings, optional_mounts: settings.optional_mounts.filter((mount) => !local.includes(mount)) },
    warnings: local
      .filter(({ source }) => existsSync(resolve(request.dir, expandHome(source, env))))
      .map(({ source }) => `${source} in optional_mounts is a path of this machine, so it is not mounted at ${site}`),
  };
}

/** At the site these lead to whatever listens there, which may be another user's program, and a key would go to it. */
export function refuseLocalAddresses({ env, site }: SiteLaunch, draft: Plan, variables: Record<string, string>): void {
  if (findSite(env, site).setting.localhost) return;
  const { settings, homePlan, declaredServers = {} } = draft;
  const fill = (text: string): string =>
    text.replace(REFERENCE, (_all, name: string, fallback?: string) => variables[name] ?? fallback ?? '');
  const baseUrls = [
    ...(homePlan?.baseUrls ?? []),
    ...Object.keys(KEYS_BESIDE).flatMap((name) => draft.env[name] ?? []),
  ];
  const servers = Object.entries(draft.agent ? declaredServers : {}).filter(([name]) =>
    settings.mcp.some((wanted) => wanted.toLowerCase() === name.toLowerCase()),
  );
  const named: (readonly [string, Target | undefined])[] = [
    ...settings.host_ports.map((port) => ['host_ports', { host: 'localhost', port }] as const),
    ...baseUrls.map((url) => ["the agent's base URL", urlTarget(url)] as const),
    ...servers.map(([name, { url = '' }]) => [`mcp.${name}.url`, urlTarget(fill(url))] as const),
    ...Object.entries(settings.secrets).flatMap(([name, { hosts }]) =>
      hosts.flatMap(readDestination).map((place) => [`secrets.${name}.hosts`, place] as const),
    ),
  ];
  const [name, target] = named.find(([, place]) => place && isLoopback(place)) ?? [];
  if (!target) return;
  throw new UsageError(
    `${name} names ${formatTarget(target)}, a service of this machine, and cannot apply at ${site}`,
    `Use an address that ${site} can reach. If it has that service itself, run \`sandmux config set sites.${site}.localhost true\`.`,
  );
}

function isOutsideProject({ source }: MountSetting): boolean {
  return isAbsolute(source) || /^(~|\.\.)(\/|$)/.test(normalize(source));
}
