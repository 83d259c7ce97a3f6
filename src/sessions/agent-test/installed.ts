import type { Agent } from '../../agents/agent.ts';
import type { Env } from '../../base/env.ts';
import { expandHome, realPath } from '../../base/paths.ts';
import { findProgram } from '../../base/programs.ts';
import { parseJson } from '../../base/stored.ts';
import { readBoundedFile } from '../../base/text-file.ts';
import { planFromSettings } from '../../pipeline/stages/settings.ts';
import { isSandboxed, TRAITS } from '../../runtimes/traits.ts';

const VERSION = /\d+(\.\d+)+/;

/** The file that starts the agent on this machine. */
export function programOf({ command }: Agent, env: Env): string | undefined {
  return findProgram(expandHome(command, env), env);
}

/** That of its npm package, or else what it prints in a sandbox. On the host, an agent would write to the user's home. */
export async function versionOf(program: string, env: Env, dir: string): Promise<string | undefined> {
  const folder = /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(realPath(program))?.[0];
  const manifest = folder && parseJson(String(readBoundedFile(`${folder}/package.json`)));
  const listed = (manifest as { version?: unknown } | undefined)?.version;
  return VERSION.exec(typeof listed === 'string' ? listed : await printedVersion(program, env, dir))?.[0];
}

export function isNewer(version: string, than: string): boolean {
  return version.localeCompare(VERSION.exec(than)?.[0] ?? than, 'en', { numeric: true }) > 0;
}

async function printedVersion(program: string, env: Env, dir: string): Promise<string> {
  const context = { env, request: { command: ['true'], dir }, purpose: 'inline' as const };
  const base = await planFromSettings(context);
  if (!isSandboxed(base) || !TRAITS[base.runtime].hasHostPrograms) return '';
  const bench = new (await import('../profile-test/bench.ts')).Bench(base, context);
  try {
    return (await bench.runCommand([program, '--version'], { timeout: 30, network: 'denied' })).stdout;
  } finally {
    bench.close();
  }
}
