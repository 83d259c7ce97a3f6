import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { findName } from '../config/key-names.ts';
import { loadConfig } from '../config/load.ts';
import { suggest } from '../config/suggest.ts';
import type { Site, SiteEntry } from './site.ts';

/** Each kind of site, by the key of `[sites.NAME]` that chooses it. */
const KINDS: Record<'ssh' | 'kubernetes', (entry: SiteEntry) => Promise<Site>> = {
  ssh: async (entry) => new (await import('./ssh/site.ts')).SshSite(entry),
  kubernetes: async (entry) => new (await import('./kubernetes/site.ts')).KubernetesSite(entry),
};

export function siteEntries(env: Env): SiteEntry[] {
  return [...loadConfig(env).sites].map(([name, setting]) => ({ name, setting, env }));
}

export function howToAddSite(name = 'NAME'): string {
  const set = `sandmux config set sites.${name}`;
  return `Add one with \`${set}.ssh USER@HOST\`, or \`${set}.kubernetes CONTEXT\`.`;
}

export function findSite(env: Env, written: string): SiteEntry {
  const entries = siteEntries(env);
  const names = entries.map(({ name }) => name);
  const entry = entries.find(({ name }) => name === findName(names, written));
  if (entry) return entry;
  const add = howToAddSite(written);
  const cure = names.length > 0 ? `${suggest(written, names, 'sites')}\n${add}` : add;
  throw new UsageError(`there is no site named "${written}"`, cure);
}

export function kindOf({ name, setting }: SiteEntry): keyof typeof KINDS {
  if ((setting.ssh === undefined) !== (setting.kubernetes === undefined)) return setting.ssh ? 'ssh' : 'kubernetes';
  throw new UsageError(
    `[sites.${name}] has ${setting.ssh ? 'both ssh and' : 'neither ssh nor'} kubernetes`,
    'Give it one of the two, with `sandmux config edit`.',
  );
}

/** With the settings as they are now. */
export async function openSite(env: Env, name: string): Promise<Site> {
  const entry = findSite(env, name);
  return KINDS[kindOf(entry)](entry);
}
