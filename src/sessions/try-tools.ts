import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../base/env.ts';
import { realPath } from '../base/paths.ts';
import { pathDirs } from '../base/programs.ts';
import { run } from '../base/run.ts';
import { printable } from '../base/text.ts';
import { placeAround, writablePlaces } from '../base/writable-places.ts';
import { planFromSettings } from '../pipeline/stages/settings.ts';
import { isSandboxed, TRAITS } from '../runtimes/traits.ts';
import { tools } from '../tools/table.ts';
import { Bench } from './profile-test/bench.ts';

export interface TriedTool {
  /** The program's name. */
  command: string;
  ok: boolean;
  /** Its version, or what went wrong inside. */
  detail: string;
}

/** Runs each of its arguments, and prints the output and the status of each, with a NUL after both. */
const SCRIPT = `for probe; do $probe </dev/null 2>&1; printf '\\0%s\\0' $?; done`;

/**
 * Asks each of the user's tools for its version, outside and in a sandbox of the default profile. Both run in an empty
 * folder, since a project can tell a tool what to run. A tool that fails outside is passed over.
 */
export async function tryTools(given: Env, dir: string): Promise<TriedTool[]> {
  const env = withoutWritablePath(given);
  const context = { env, request: { command: ['true'], dir }, purpose: 'inline' as const };
  const base = await planFromSettings(context);
  // An image has tools of its own.
  if (!isSandboxed(base) || !TRAITS[base.runtime].hasHostPrograms) return [];
  const probes = Object.values(tools).flatMap((tool) => tool.probes ?? []);
  const bench = new Bench(base, context);
  try {
    const args = ['-c', SCRIPT, 'sh', ...probes];
    const [outside, inside] = await Promise.all([
      run('/bin/sh', args, { cwd: bench.workspace, env, timeout: 120_000 }),
      bench.runCommand(['/bin/sh', ...args], { timeout: 120 }),
    ]);
    const [expected, found] = [answersIn(outside.stdout), answersIn(inside.stdout)];
    return probes.flatMap((probe, index) => (expected[index]?.ok ? [judge(probe, expected[index], found[index])] : []));
  } finally {
    bench.close();
  }
}

/** The probes run on the host too, so PATH must hold nothing that a sandbox could have written. */
function withoutWritablePath(env: Env): Env {
  const places = writablePlaces({ mounts: [] }, env);
  const isSafe = (folder: string): boolean => ![folder, realPath(folder)].some((path) => placeAround(path, places));
  return { ...env, PATH: pathDirs(env).filter(isSafe).join(':') };
}

interface Answer {
  ok: boolean;
  version: string | undefined;
  lastLine: string;
}

function judge(probe: string, outside: Answer, inside: Answer | undefined): TriedTool {
  const command = probe.replace(/ (-.*|version|current)$/, '');
  if (!inside?.ok) return { command, ok: false, detail: `fails inside: ${inside?.lastLine ?? 'it gave no answer'}` };
  if (inside.version === outside.version) return { command, ok: true, detail: outside.version ?? 'works' };
  return { command, ok: false, detail: `is ${inside.version} inside, and ${outside.version} outside` };
}

function answersIn(output: string): Answer[] {
  return [...output.matchAll(/([^\0]*)\0(\d+)\0/g)].map(([, text = '', status]) => {
    // A JVM first repeats the options that it was given.
    const lines = stripVTControlCharacters(text)
      .split('\n')
      .filter((line) => line.trim() && !line.startsWith('Picked up '));
    return {
      ok: status === '0',
      version: /\d+(\.\d+)+/.exec(lines.join('\n'))?.[0],
      lastLine: printable(lines.at(-1) ?? ''),
    };
  });
}
