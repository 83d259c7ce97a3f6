import { mkdirSync } from 'node:fs';
import { Folder } from '../../../base/folder.ts';
import { markTold } from '../../../home/left-out.ts';
import { carryToolFiles } from '../../../home/tool-files.ts';
import type { Feature } from '../../core/feature.ts';

/** Writes the settings of the user's tools into the home, and notes what the launch has named as left out. */
export const userTools: Feature = ({ plan: { homePlan, tools, leftOut } }) => {
  if (!homePlan) return;
  mkdirSync(homePlan.dir, { recursive: true, mode: 0o700 });
  carryToolFiles(new Folder(homePlan.dir), tools?.files ?? {});
  markTold(homePlan.dir, leftOut);
};
