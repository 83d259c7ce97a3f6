import { rmSync } from 'node:fs';
import type { Env } from '../../base/env.ts';
import { filesDir, recordFile, stateFile } from '../../records/paths.ts';
import type { Place } from '../../sites/site.ts';
import { withStateLock } from '../../sites/state.ts';
import { openSite } from '../../sites/table.ts';
import { forgetVariables } from '../kept-variables.ts';
import { withRecordsLock } from '../names.ts';
import { forgetLastLaunch } from '../site-launch/last-launch.ts';

/** The last step of a removal: deletes what the laptop has of the session, and frees its place at the site. */
export async function forgetSession({ id, site }: Required<Place>, env: Env): Promise<void> {
  await withStateLock(env, id, () =>
    withRecordsLock(env, () => {
      for (const path of [recordFile, stateFile, filesDir]) rmSync(path(env, id), { recursive: true, force: true });
    }),
  );
  forgetVariables(env, id);
  forgetLastLaunch(env, id);
  await (await openSite(env, site)).release?.(id);
}
