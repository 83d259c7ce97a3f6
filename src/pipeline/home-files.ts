import { dirname, join } from 'node:path';
import { contains } from '../base/paths.ts';
import { homeFile, type HomeFile } from '../credentials/files.ts';
import { type HomePlan, LASTING_HOME, ramHome } from '../home/plan.ts';
import { type Plan, withMounts } from './plan.ts';

/** Gives this session a file in its home, by relative path. It is in RAM, and gone afterwards. The host gets none. */
export function withHomeFile(plan: Plan, path: string, content: string | HomeFile): Plan {
  if (!plan.homePlan) return plan;
  const file = typeof content === 'string' ? homeFile(content) : content;
  const planned = withHomePlan(plan, { files: { ...plan.homePlan.files, [path]: file } });
  if (plan.homePlan.ramFolders.some((folder) => contains(folder, path))) return planned;
  // A file that is a mount point cannot be replaced by rename, so its folder is put in RAM where it has one.
  return dirname(path) === '.' ? withRamMount(planned, path) : withRamFolder(planned, dirname(path));
}

/** Puts a folder of the home in RAM. What the lasting home has there is linked into it. */
export function withRamFolder(plan: Plan, path: string): Plan {
  if (!plan.homePlan) return plan;
  const { dir, ramFolders } = plan.homePlan;
  const lasting = ramFolders.length === 0 ? [{ source: dir, target: LASTING_HOME, writable: true }] : [];
  return withRamMount(withMounts(withHomePlan(plan, { ramFolders: [...ramFolders, path] }), ...lasting), path);
}

export function withHomePlan(plan: Plan, change: Partial<HomePlan>): Plan {
  return plan.homePlan ? { ...plan, homePlan: { ...plan.homePlan, ...change } } : plan;
}

function withRamMount(plan: Plan, path: string): Plan {
  return withMounts(plan, { source: join(ramHome(plan.runDir), path), target: join(plan.home, path), writable: true });
}
