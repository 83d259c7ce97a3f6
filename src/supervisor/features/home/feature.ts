import { mkdirSync } from 'node:fs';
import { Folder } from '../../../base/folder.ts';
import { recordWritablePlaces } from '../../../base/writable-places.ts';
import { carryGitSettings } from '../../../home/git-settings.ts';
import { recordWarned } from '../../../home/left-out.ts';
import { makeMountPoints } from '../../../home/mount-points.ts';
import { pastedImagesDir, ramHome, usersEnv } from '../../../home/plan.ts';
import { carryToolFiles } from '../../../home/tool-files.ts';
import type { Feature } from '../../core/feature.ts';

/** Makes the sandbox's home ready, and keeps what should last of the part that is in RAM. */
export const home: Feature = async (session) => {
  const { plan, env } = session;
  if (!plan.homePlan) return undefined;
  const lasting = new Folder(plan.homePlan.dir);
  mkdirSync(lasting.root, { recursive: true, mode: 0o700 });
  mkdirSync(pastedImagesDir(plan.runDir), { recursive: true, mode: 0o700 });
  recordWritablePlaces(plan, env);
  carryGitSettings(lasting, usersEnv(plan.homePlan, env), { ...plan, wanted: plan.settings.copy_user_settings });

  // A custom command has nothing in RAM, and is spared the loading of the parsers.
  const usesRam = plan.homePlan.ramFolders.length > 0 || Object.keys(plan.homePlan.files).length > 0;
  const cleanup = usesRam ? await (await import('./ram.ts')).keepRamHome(session, plan.homePlan) : undefined;
  try {
    makeMountPoints(plan, [lasting, new Folder(ramHome(plan.runDir))]);
  } catch (error) {
    await cleanup?.();
    throw error;
  }
  return cleanup;
};

/** Writes the settings of the user's tools into the home, and notes what the launch has named as left out. */
export const userTools: Feature = ({ plan: { homePlan, tools, leftOut } }) => {
  if (!homePlan) return;
  mkdirSync(homePlan.dir, { recursive: true, mode: 0o700 });
  carryToolFiles(new Folder(homePlan.dir), tools?.files ?? {});
  recordWarned(homePlan.dir, leftOut);
};
