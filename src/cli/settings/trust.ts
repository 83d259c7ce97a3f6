import { SandmuxError } from '../../base/errors.ts';
import { inspectConfig } from '../../config/load.ts';
import { type JsonOption, report } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';

/** On a terminal it asks. Without one the call itself is the answer, since that is what a failed launch names. */
export async function trustProject(options: JsonOption): Promise<void> {
  const { config, untrusted } = inspectConfig(process.env, process.cwd());
  if (!untrusted) {
    const file = config.layers.find(({ origin }) => origin === 'project')?.file ?? null;
    return report(options, { file, trusted: file !== null, changes: [] }, () =>
      file ? `${file} is already trusted.` : 'This project has no settings of its own, so there is nothing to trust.',
    );
  }
  const { file, changes } = untrusted;
  const details = [`${file} changes these settings:`, ...changes.map((change) => `  ${change}`)];
  const prompter = terminalPrompter();
  if (prompter && !(await prompter.confirm('Trust it?', details))) {
    throw new SandmuxError(
      `${file} was not trusted`,
      'No session starts in this project until it is trusted or removed.',
    );
  }
  await untrusted.trust();
  report(options, { file, trusted: true, changes }, () =>
    [...(prompter ? [] : details), `Trusted ${file}.`].join('\n'),
  );
}
