import { join } from 'node:path';
import { packageRoot } from '../../src/base/paths.ts';
import { commandsPage } from './commands.ts';
import { keysPage } from './keys.ts';
import { settingsPage } from './settings.ts';

const MARK = '<!-- Generated from the source by `npm run reference`. Do not edit. -->';

/** Each page of docs/reference by its path. */
export async function referencePages(): Promise<Map<string, string>> {
  const pages = { settings: settingsPage(), commands: commandsPage(), keys: await keysPage() };
  return new Map(
    Object.entries(pages).map(([name, blocks]) => [
      join(packageRoot, 'docs/reference', `${name}.md`),
      `${[MARK, ...blocks].join('\n\n')}\n`,
    ]),
  );
}
