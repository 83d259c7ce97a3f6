import { UsageError } from '../../base/errors.ts';
import { decodeText, readTextFile } from '../../base/text-file.ts';
import { saveProfiles } from '../../config/edit.ts';
import { lookUp } from '../../config/editing/document.ts';
import { openStore, readStore } from '../../config/editing/store.ts';
import { readShipped } from '../../config/files.ts';
import { importProfiles, profilesAsToml } from '../../config/importing/import.ts';
import { parseLayer, profileId } from '../../config/layer.ts';
import { parseToml } from '../../config/source.ts';
import { note, report } from '../output.ts';
import { readStdinText } from '../stdin.ts';
import type { FileOptions } from './options.ts';
import { targetOf, warnIfUntrusted } from './target.ts';

export async function importFile(given: string, options: FileOptions & { save?: boolean }): Promise<void> {
  const file = given === '-' ? 'stdin' : given;
  const text = given === '-' ? decodeText(Buffer.from(await readStdinText()), file) : readTextFile(file);
  if (text === undefined) throw new UsageError(`there is no file ${file}`, 'Check the path.');
  if (options.project && !options.save) throw new UsageError('--project picks the file to save to', 'Add --save.');
  const profiles = importProfiles({ file, text });
  const replaced = options.save ? alreadySaved([...profiles.keys()], options) : [];
  if (options.save) warnIfUntrusted(await saveProfiles(targetOf(options), profiles));

  report(options, { profiles: Object.fromEntries(profiles) }, () => profilesAsToml(profiles));
  const builtIn = parseLayer('built-in', readShipped()).profiles;
  for (const name of profiles.keys()) {
    if (builtIn.has(profileId(name)))
      note(`${name} lies on top of the built-in profile of that name, and lists add up`);
  }
  note(options.save ? `saved ${[...profiles.keys()].join(', ')}` : 'nothing was saved; --save does that');
  for (const name of replaced) note(`${name} was there already: the imported keys replaced its own, and the rest stay`);
}

function alreadySaved(names: string[], options: FileOptions): string[] {
  const data = parseToml(readStore(openStore(targetOf(options))));
  return names.filter((name) => lookUp(data, ['profiles', name]).value !== undefined);
}
