import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { configDir, shortenHome, userHome } from '../base/paths.ts';
import { readTextFile } from '../base/text-file.ts';

export function envFiles(env: Env): [string, string] {
  return [join(configDir(env), '.env'), join(userHome(env), '.iteron/.env')];
}

/** One place where variables are set. An empty value counts as none. */
export interface VariableSource {
  /** For messages, as in "the key from …". */
  title: string;
  names: string[];
  /** It throws where the value is garbled. */
  get(name: string): string | undefined;
  /** The user named these for this launch. */
  isExplicit?: boolean;
  /** The agent reads these by itself, whatever its environment says. */
  isForced?: boolean;
  /** A sandbox could have written these. */
  isUntrusted?: boolean;
  /** The key of the base URL here comes from a program. */
  hasKeyHelper?: boolean;
}

export function variableSource(title: string, values: Env, traits: Partial<VariableSource> = {}): VariableSource {
  return { title, names: Object.keys(values), get: (name) => values[name] || undefined, ...traits };
}

/** The value in the first source that has one. */
export function lookUp(sources: VariableSource[], name: string): string | undefined {
  return sources.find((source) => source.get(name))?.get(name);
}

/** The environment, then each `.env` file. */
export async function ambientSources(env: Env): Promise<{ sources: VariableSource[]; warnings: string[] }> {
  const sources = [variableSource('the environment', env)];
  const warnings: string[] = [];
  for (const file of envFiles(env)) {
    const shown = shortenHome(file, env);
    const source = await readEnvFile(file, shown);
    if (!source) continue;
    sources.push(source);
    if (statSync(file).mode & 0o044) warnings.push(`Other users can read ${shown}. Run: chmod 600 ${shown}`);
  }
  return { sources, warnings };
}

export async function readEnvFile(file: string, title: string): Promise<VariableSource | undefined> {
  const text = readTextFile(file);
  if (text === undefined) return undefined;
  const parsed = (await import('dotenv')).default.parse(text);
  const get = (name: string): string | undefined => {
    const value = parsed[name] ?? Object.entries(parsed).find(([key]) => key.toUpperCase() === name)?.[1];
    const problem = value ? valueProblem(value) : value === undefined && lineOf(name, text) && 'has no `=`';
    if (!problem) return value || undefined;
    throw new UsageError(`${title}:${lineOf(name, text)}: ${name} ${problem}`, `Write the line as ${name}=value.`);
  };
  return { title, names: Object.keys(parsed).map((name) => name.toUpperCase()), get };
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
