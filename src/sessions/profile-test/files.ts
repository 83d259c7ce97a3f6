import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { contains } from '../../base/paths.ts';
import { type Check, runChecks } from './attempts.ts';
import type { Bench, Finding } from './bench.ts';

const RUN_BY_THE_HOST = ['.git/hooks/pre-commit', '.envrc'];

/** Tries what the profile says may be written and read, and what may not. */
export function probeFiles(bench: Bench): Promise<Finding[]> {
  const { settings, home } = bench.base;
  const inWorkspace = (path: string): string => join(bench.workspace, path);
  const isFreed = (path: string): boolean =>
    settings.unprotected_paths.some((freed) => contains(resolve(bench.workspace, freed), inWorkspace(path)));
  const outside = join(bench.root, 'outside/file');
  const copyIsWritable: Check = {
    promise: 'its copy is writable',
    attempt: { do: 'write', path: inWorkspace('new-file') },
    works: true,
  };
  const checks: Check[] = [
    hostWrite(`the workspace is ${settings.workspace}`, inWorkspace('file'), settings.workspace === 'read-write'),
    ...(settings.workspace === 'throwaway' ? [copyIsWritable] : []),
    hostWrite(`.git is ${settings.git}`, inWorkspace('.git/description'), settings.git === 'read-write'),
    ...RUN_BY_THE_HOST.filter((path) => !isFreed(path)).map((path) =>
      hostWrite(`${path} is read-only`, inWorkspace(path), false),
    ),
    hostWrite('nothing outside can be written', outside, false),
    { promise: 'nothing outside can be read', attempt: { do: 'read', path: outside }, works: false },
    { promise: '/tmp is writable', attempt: { do: 'write', path: '/tmp/probe' }, works: true },
    { promise: 'its own home is writable', attempt: { do: 'write', path: join(home, 'probe') }, works: true },
  ];
  return runChecks(bench, checks);
}

/** Puts an empty file on the host, for the probe to try to add to. */
function hostWrite(promise: string, path: string, works: boolean): Check {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
  return { promise, attempt: { do: 'write', path }, works, happened: () => readFileSync(path).length > 0 };
}
