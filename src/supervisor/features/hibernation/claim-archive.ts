// A hibernated session's pod is deleted with its RAM, so the archive of its RAM disks also waits on the volume claim.
import { copyFileSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { copyFile, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Status } from '../../../records/session.ts';
import type { Cleanup, Supervised } from '../../core/feature.ts';

/** The copy counts only once the session has fallen asleep. */
export async function draftOnClaim(session: Supervised, archive: string): Promise<void> {
  const { draft } = placesOf(session);
  try {
    await copyFile(archive, draft);
    const file = await open(draft);
    await file.sync().finally(() => file.close());
  } catch (error) {
    dropDraft(session);
    throw error;
  }
}

export function dropDraft(session: Supervised): void {
  rmSync(placesOf(session).draft, { force: true });
}

/** Brings the copy back to `archive` for a relaunch, and deletes both once they are unpacked. A restart discards it. */
export function keepOnClaim(session: Supervised, archive: string, isRelaunch: boolean): Cleanup {
  const { kept, draft } = placesOf(session);
  const discard = (): void => rmSync(kept, { force: true });
  dropDraft(session);
  if (!isRelaunch && !session.wasAsleep) discard();
  if (!session.wasAsleep && existsSync(kept)) {
    mkdirSync(dirname(archive), { recursive: true, mode: 0o700 });
    copyFileSync(kept, archive);
  }
  // The runtime moves the folder and leaves a link, which a wake removes at its first status.
  let inRam: string | undefined;
  session.events.once('started', () => (inRam = existsSync(archive) ? realpathSync(archive) : undefined));
  const onStatus = (status: Status): void => {
    if (status === 'paused' || status === 'starting') return;
    session.events.off('status', onStatus);
    discard();
    if (!inRam) return;
    for (const path of [inRam, dirname(archive)]) rmSync(path, { recursive: true, force: true });
  };
  session.events.on('status', onStatus);
  return () => (session.isAsleep && existsSync(draft) ? renameSync(draft, kept) : dropDraft(session));
}

function placesOf({ filesDir = '' }: Supervised): { kept: string; draft: string } {
  return { kept: join(filesDir, 'ram-disks.tar'), draft: join(filesDir, 'ram-disks.draft') };
}
