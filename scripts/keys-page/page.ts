import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { packageRoot } from '../../src/base/paths.ts';
import { mainKeys } from '../../src/dashboard/keys.ts';
import { keyLabels, type KeyTable } from '../../src/dashboard/ui/keys.ts';

export const KEYS_PAGE = join(packageRoot, 'docs/keys.md');

const INTRODUCTION = `# Dashboard keys

\`npx tsx scripts/keys-page.ts\` writes this page from the tables that dispatch the keys.

\`?\` lists the keys of the view on top; in a text field, \`F1\` does. \`Ctrl-C\` acts as \`Esc\` except on the main
screen. Inside a session's window sandmux takes no key.`;

/** Every key table that a module of the dashboard exports, as Markdown. */
export async function keysPage(): Promise<string> {
  const tables = new Set([mainKeys, ...(await exportedTables())]);
  const text = [INTRODUCTION, ...[...tables].map(section)].join('\n\n');
  return format(text, { ...(await resolveConfig(KEYS_PAGE)), filepath: KEYS_PAGE });
}

async function exportedTables(): Promise<KeyTable<never>[]> {
  const folder = join(packageRoot, 'src/dashboard');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => /(?<!\.test)\.ts$/.test(file));
  const modules = await Promise.all(files.sort().map((file) => import(join(folder, file)) as Promise<object>));
  return modules.flatMap(Object.values).filter((value) => Array.isArray(value?.bindings));
}

function section({ title, bindings }: KeyTable<never>): string {
  const rows = bindings.map(({ keys, help }) => `| \`${keyLabels(keys).join('` `')}\` | ${help} |`);
  return [`## ${title}`, '', '| key | action |', '| --- | --- |', ...rows].join('\n');
}
