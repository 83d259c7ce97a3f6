import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../src/base/paths.ts';
import { keyLabels, type KeyTable } from '../../src/dashboard/ui/keys.ts';
import { code, prose, table } from './markdown.ts';

export async function keysPage(): Promise<string[]> {
  return [
    '# Key reference',
    "`?` shows the keys of the screen that is open, and `F1` does so while you type. Inside a session's window sandmux " +
      "takes no key: tmux's own keys switch windows.",
    ...(await keyTables()).flatMap(({ title, bindings }) => [
      `## ${title}`,
      table(
        ['keys', 'action'],
        bindings.map(({ keys, help }) => [keyLabels(keys).map(code).join(' '), prose(help)]),
      ),
    ]),
  ];
}

/** Every table of the dashboard, so that a new screen cannot be forgotten. The main screen's comes first. */
async function keyTables(): Promise<KeyTable<never>[]> {
  const folder = join(packageRoot, 'src/dashboard');
  const rank = (file: string): number => (file === 'keys.ts' ? 0 : file.startsWith('ui/') ? 2 : 1);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .sort()
    .sort((a, b) => rank(a) - rank(b));
  const tables: KeyTable<never>[] = [];
  for (const file of files.map((name) => join(folder, name))) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/^(?:export )?const (\w+): KeyTable</gm)) {
      const table = (await import(file))[name ?? ''];
      if (!table) throw new Error(`Export ${name} from ${file}, so that the key reference can list it.`);
      tables.push(table);
    }
  }
  return tables;
}
