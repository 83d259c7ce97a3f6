import type { Env } from '../../base/env.ts';
import { type Store, withScratch } from '../../git/checkpoints/store.ts';
import { type ExtraSource, objectsOf } from '../../git/transfer/extras.ts';
import { packObjects, sendFile } from '../../git/transfer/packs.ts';
import { callSite } from '../../sites/client.ts';
import type { Place } from '../../sites/site.ts';
import { type InProject, offerExtra, receiveExtra } from './receive.ts';

/** Sends those of an extra's objects that the site lacks. */
export async function sendExtra(
  env: Env,
  { project, ...place }: Partial<Place> & InProject,
  store: Store,
  { open, root, submodule }: ExtraSource,
): Promise<void> {
  const extra = { root, submodule };
  const lacking = async (ids: string[]): Promise<string[]> => {
    const has = await callSite(env, place, offerExtra, { project, extra, ids });
    return ids.filter((_, index) => !has[index]);
  };
  // A pack arrives whole or not at all, so a site that has the root has the rest.
  if ((await lacking([extra.root])).length === 0) return;
  const git = await open();
  const ids = await lacking(await objectsOf(git, extra));
  await withScratch(store, async (scratch) => {
    const file = await packObjects(git, scratch, ids);
    await callSite(env, place, receiveExtra, { project, extra }, { stream: (stream) => sendFile(file, stream) });
  });
}
