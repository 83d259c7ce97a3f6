import { contains, realPath } from '../../base/paths.ts';
import { findProgram } from '../../base/programs.ts';
import type { SandboxSpec } from '../runtime.ts';
import { Exposure } from './exposure.ts';
import { exposeCommand } from './tools.ts';

/** An upgrade may point the command's link at a version that the plan does not show, as Claude Code's installer does. */
export function renewCommand(spec: SandboxSpec): Pick<SandboxSpec, 'mounts' | 'links'> {
  const isShown = (path: string): boolean =>
    spec.mounts.some(({ source, target }) => source === target && contains(target, path));
  const command = findProgram(spec.argv[0] ?? '', spec.env, spec.dir);
  if (!command) return { mounts: spec.mounts, links: spec.links };
  const exposure = new Exposure(spec);
  if (isShown(realPath(command))) exposure.addLinksTo(command);
  else exposeCommand(exposure, command);
  const links = exposure.links();
  return {
    mounts: [...exposure.mounts().filter(({ source }) => !isShown(source)), ...spec.mounts],
    links: [...spec.links.filter((old) => !links.some(({ path }) => path === old.path)), ...links],
  };
}
