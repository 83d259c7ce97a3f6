import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SandmuxError } from '../../base/errors.ts';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { decodeText } from '../../base/text-file.ts';
import type { Ui } from './ui.ts';

/** Lets the user change the text in `$VISUAL` or `$EDITOR`. */
export async function editExternally(ui: Ui, text: string): Promise<string> {
  const { execa } = await import('execa');
  const editor = ui.env.VISUAL || ui.env.EDITOR || 'vi';
  const folder = mkdtempSync(join(ensureRuntimeDir(ui.env), 'edit-'));
  const file = join(folder, 'text.md');
  try {
    writeFileSync(file, text);
    // The variable is a shell command by convention, such as `code --wait`. The file's name stays an argument.
    const { failed } = await ui.lendTerminal(() =>
      execa('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { env: ui.env, stdio: 'inherit', reject: false }),
    );
    if (failed) {
      throw new SandmuxError(`${editor} failed, so the text is as it was`, 'Set $EDITOR to an editor that you have.');
    }
    const bytes = readFileSync(file);
    if (bytes.equals(Buffer.from(text))) return text;
    // Most editors end the last line whether asked to or not.
    const edited = decodeText(bytes, file);
    return text.endsWith('\n') ? edited : edited.replace(/\n$/, '');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
