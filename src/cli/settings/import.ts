import { UsageError } from '../../base/errors.ts';
import { decodeText, readTextFile } from '../../base/text-file.ts';
import { saveProfiles } from '../../config/edit.ts';
import { readShipped } from '../../config/files.ts';
import { importProfiles, profilesAsToml } from '../../config/importing/import.ts';
import { parseLayer, profileId } from '../../config/layer.ts';
import { note, report } from '../output.ts';
import type { FileOptions } from './options.ts';
import { readStdin } from './stdin.ts';
import { targetOf, warnIfUntrusted } from './target.ts';

export async function importFile(given: string, options: FileOptions & { save?: boolean }): Promise<void> {
  const file = given === '-' ? 'stdin' : given;
  const text = given === '-' ? decodeText(await readStdin(), file) : readTextFile(file);
  if (text === undefined) throw new UsageError(`there is no file ${file}`, 'Check the path.');
  if (options.project && !options.save) throw new UsageError('--project picks the file to save to', 'Add --save.');
  const profiles = importProfiles({ file, text });
  if (options.save) warnIfUntrusted(await saveProfiles(targetOf(options), profiles));

  report(options, { profiles: Object.fromEntries(profiles) }, () => profilesAsToml(profiles));
  const builtIn = parseLayer('built-in', readShipped()).profiles;
  for (const name of profiles.keys()) {
    if (builtIn.has(profileId(name)))
      note(`${name} lies on top of the built-in profile of that name, and lists add up`);
  }
  note(options.save ? `saved ${[...profiles.keys()].join(', ')}` : 'nothing was saved; --save does that');
}
