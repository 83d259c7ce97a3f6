import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeError, SandmuxError, UsageError } from '../../base/errors.ts';
import { stateDir } from '../../base/paths.ts';
import { runEditor } from '../../base/run.ts';
import { readTextFile } from '../../base/text-file.ts';
import { openStore, readStore, rewrite, type Store, validate } from '../../config/editing/store.ts';
import { note } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import type { FileOptions } from './options.ts';
import { targetOf, warnIfUntrusted } from './target.ts';

const STARTER = `# Settings for sandmux. \`sandmux profile show\` lists every key with its present value.

[sandbox]
# custom_instruction = "You are in a sandbox. Install what you need."
# allowed_domains = ["*.example.com"]
`;

/** The editor gets a copy, so that no launch ever reads a file that is half written or invalid. */
export async function editFile(options: FileOptions): Promise<void> {
  if (!(process.env.VISUAL || process.env.EDITOR || terminalPrompter()))
    throw new UsageError('there is no terminal for an editor', 'Use `sandmux config set`, or set $EDITOR.');
  const store = openStore(targetOf(options));
  const before = readStore(store).text;
  const drafts = join(stateDir(process.env), 'drafts');
  mkdirSync(drafts, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(`${drafts}/`);
  const draft = join(folder, 'sandbox.toml');
  const offered = before || STARTER;
  writeFileSync(draft, offered);

  try {
    const after = await editUntilValid(draft, store);
    if (after === offered) note('nothing was changed');
    else await save(store, before, after);
  } catch (error) {
    const untouched = readTextFile(draft) === offered;
    if (untouched) rmSync(folder, { recursive: true });
    else note(`nothing was saved; your version is kept at ${draft}`);
    throw error;
  }
  rmSync(folder, { recursive: true });
}

async function editUntilValid(draft: string, store: Store): Promise<string> {
  for (;;) {
    await runEditor(draft, process.env);
    try {
      const text = readTextFile(draft) ?? '';
      validate(store, text);
      return text;
    } catch (error) {
      if (!(await terminalPrompter()?.confirm('Edit it again?', [describeError(error)]))) throw error;
    }
  }
}

async function save(store: Store, before: string, after: string): Promise<void> {
  const saved = await rewrite(store, ({ file, text }) => {
    if (text === before) return after;
    throw new SandmuxError(`${file} changed while you were editing it`, 'Edit it again, and copy your change over.');
  });
  note(`saved ${store.file}`);
  warnIfUntrusted(saved);
}
