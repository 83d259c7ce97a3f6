import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { imageHomeDefaults } from '../agents/image-home.ts';
import { distFile } from '../base/paths.ts';
import { PLAIN_RUN_VARIABLES } from '../guest/container/protocol.ts';
import { IMAGE_USER } from './name.ts';

/** Every file that the image is built from, by relative path: those that ship, and the agents' defaults. */
export function buildContext(): Record<string, string> {
  const dir = distFile('image');
  const context = Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), 'utf8')]));
  const { files, env } = imageHomeDefaults(IMAGE_USER.home);
  for (const [path, content] of Object.entries(files)) context[`home/${path}`] = content;
  const variables = Object.entries({ ...env, [PLAIN_RUN_VARIABLES]: Object.keys(env).join(',') });
  const words = variables.map(([name, value]) => `${name}="${value.replace(/["$\\]/g, '\\$&')}"`);
  context.Containerfile += `ENV ${words.join(' ')}\n`;
  return context;
}
