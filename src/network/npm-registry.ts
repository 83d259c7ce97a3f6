import { dirname, join } from 'node:path';
import { parse } from 'ini';
import { defaultUrl } from 'registry-url';
import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { expandHome, userHome } from '../base/paths.ts';
import { readTextFile } from '../base/text-file.ts';
import { type Target, urlTarget } from './host.ts';

export interface Registry {
  /** Without any user name or password. */
  url: string;
  target: Target;
}

/** What `@npm` stands for. A project's `.npmrc` is never read, because an agent can write it. */
export function npmRegistry(env: Env): Registry {
  const { value, source } = configuredRegistry(env) ?? { value: defaultUrl, source: 'npm' };
  const text = value.replace(/\$\{([^}?]+)\??\}/g, (_, name: string) => env[name] ?? '');
  const target = urlTarget(text);
  if (!target) {
    throw new UsageError(
      `the npm registry in ${source} is not an http or https URL, so @npm stands for nothing`,
      'Correct it, or take @npm out of allowed_domains.',
    );
  }
  return { url: Object.assign(new URL(text), { username: '', password: '' }).href, target };
}

function configuredRegistry(env: Env): { value: string; source: string } | undefined {
  const variable = npmVariable(env, 'registry');
  if (variable) return { value: variable, source: 'npm_config_registry' };
  const prefix = npmVariable(env, 'prefix') ?? dirname(dirname(process.execPath));
  const files = [
    npmVariable(env, 'userconfig') ?? join(userHome(env), '.npmrc'),
    npmVariable(env, 'globalconfig') ?? join(prefix, 'etc/npmrc'),
  ];
  for (const source of files.map((file) => expandHome(file, env))) {
    const value: unknown = source === '/dev/null' ? undefined : parse(readTextFile(source) ?? '').registry;
    if (typeof value === 'string' && value) return { value, source };
  }
  return undefined;
}

function npmVariable(env: Env, key: string): string | undefined {
  return env[`npm_config_${key}`] || env[`NPM_CONFIG_${key.toUpperCase()}`] || undefined;
}
