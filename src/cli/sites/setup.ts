import { UsageError } from '../../base/errors.ts';
import { findSite, openSite, siteEntries } from '../../sites/table.ts';
import { type JsonOption, note, report } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';

const env = process.env;

export async function setUp(given: string | undefined, options: JsonOption): Promise<void> {
  const site = await openSite(env, chosenSite(given));
  const findings = await site.setUp({ prompter: terminalPrompter(), onProgress: note });
  report(options, findings, () => findings.map(({ text, cure }) => (cure ? `${text}\n  ${cure}` : text)).join('\n'));
  if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
}

function chosenSite(given: string | undefined): string {
  if (given !== undefined) return findSite(env, given).name;
  const names = siteEntries(env).map(({ name }) => name);
  if (names.length > 1) throw new UsageError('say which site', `The sites are: ${names.join(', ')}.`);
  if (names[0]) return names[0];
  throw new UsageError('there are no sites', 'Add one with `sandmux config set sites.NAME.ssh USER@HOST`.');
}
