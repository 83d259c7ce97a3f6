import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pickEnv, type Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { configDir, shortenHome, userHome } from '../base/paths.ts';
import { readTextFile } from '../base/text-file.ts';

export function envFiles(env: Env): [string, string] {
  return [join(configDir(env), '.env'), join(userHome(env), '.iteron/.env')];
}

/** Looks names up in the environment, then in each `.env` file. An empty value counts as none. */
export async function lookUpVariables(
  names: string[],
  env: Env,
): Promise<{ values: Record<string, string>; warnings: string[] }> {
  const values = pickEnv(env, (name) => names.includes(name) && env[name] !== '');
  const warnings: string[] = [];
  for (const file of names.length > 0 ? envFiles(env) : []) {
    const text = readTextFile(file);
    if (text === undefined) continue;
    const shown = shortenHome(file, env);
    if (statSync(file).mode & 0o044) warnings.push(`Other users can read ${shown}. Run: chmod 600 ${shown}`);
    const { parse } = (await import('dotenv')).default;
    const parsed = parse(text);
    for (const name of names.filter((name) => !(name in values))) {
      const value = parsed[name] ?? Object.entries(parsed).find(([key]) => key.toUpperCase() === name)?.[1];
      const problem = value ? valueProblem(value) : value === undefined && lineOf(name, text) && 'has no `=`';
      if (problem) {
        throw new UsageError(`${shown}:${lineOf(name, text)}: ${name} ${problem}`, `Write the line as ${name}=value.`);
      }
      if (value) values[name] = value;
    }
  }
  return { values, warnings };
}

/** A key that arrives garbled would only show as the provider's refusal, much later. */
function valueProblem(value: string): string | undefined {
  if (value.includes('\0')) return 'holds a NUL character';
  if (/^["'`]/.test(value) && !value.slice(1).includes(value.charAt(0))) return 'has a quote that is not closed';
  if (/^[‘’“”]/.test(value)) return 'is in typographic quotes';
  if (/^\$[({]/.test(value)) return 'is a shell expression, and .env files are not run by a shell';
  return undefined;
}

/** 0 where no line starts with the name. */
function lineOf(name: string, text: string): number {
  const firstWord = (line: string): string | undefined => /^\s*(?:export\s+)?(\w+)/.exec(line)?.[1]?.toUpperCase();
  return text.split('\n').findLastIndex((line) => firstWord(line) === name.toUpperCase()) + 1;
}
