import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { decodeText } from '../../base/text-file.ts';
import type { Ui } from './ui.ts';

/** Lets the user change the text in `$VISUAL` or `$EDITOR`. */
export async function editExternally(ui: Ui, text: string): Promise<string> {
  const { runEditor } = await import('../../base/run.ts');
  const folder = mkdtempSync(join(ensureRuntimeDir(ui.env), 'edit-'));
  const file = join(folder, 'text.md');
  try {
    writeFileSync(file, text);
    await ui.lendTerminal(() => runEditor(file, ui.env));
    const bytes = readFileSync(file);
    if (bytes.equals(Buffer.from(text))) return text;
    // Most editors end the last line whether asked to or not.
    const edited = decodeText(bytes, file);
    return text.endsWith('\n') ? edited : edited.replace(/\n$/, '');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
