import type { Command } from 'commander';
import { activeSites } from '../../records/remote.ts';

/** A launch reaches its own site, and the other two are the ends of a link themselves. */
const WITHOUT_LINKS = ['new', 'link', 'serve'];

/** Starts the links that a reboot or a kill has ended, so that the command sees the sessions at sites as they are. */
export async function reviveLinks(_program: Command, command: Command): Promise<void> {
  const sites = WITHOUT_LINKS.includes(command.name()) ? [] : activeSites(process.env);
  if (sites.length === 0) return;
  const { reviveLink } = await import('../../sites/link/revive.ts');
  await Promise.all(sites.map((site) => reviveLink(process.env, site)));
}
