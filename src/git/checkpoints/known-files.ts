import { settingOf } from '../core/open-repository.ts';
import { joinFields } from '../core/run.ts';
import { capturedEntries } from './capture.ts';
import { LARGE_BYTES } from './content.ts';
import { entriesIn, isBulk, type KnownEntries } from './staging.ts';
import { type Store, withStoreLock } from './store.ts';

const CONVERTING = new Set(['text', 'eol', 'crlf', 'ident', 'working-tree-encoding', 'filter']);

/**
 * The user's index does not know untracked files, so each look at the work would read them all again. The store's index
 * does, and serves wherever a commit would hold a file's exact bytes. It also serves for a large new file whose line ends
 * might be converted, since that is new either way.
 */
export function knownTo(store: Store): KnownEntries {
  return async (pending, index) => {
    if (!isBulk(pending)) return new Map();
    const [exact, staged, attributes] = await Promise.all([
      withStoreLock(store, () => capturedEntries(store)),
      entriesIn(index),
      index.fields(['check-attr', '-z', '--stdin', '--all'], joinFields(pending.changed)),
    ]);
    const [converted, filtered] = [new Set<string>(), new Set<string>()];
    for (let at = 0; at < attributes.length; at += 3) {
      const [path = '', attribute = '', value] = attributes.slice(at, at + 3);
      if (CONVERTING.has(attribute) && value !== 'unset') (attribute === 'filter' ? filtered : converted).add(path);
    }
    const convertsAll = !/^(false|no|off|0)$/i.test(settingOf(store.repository, 'core.autocrlf') ?? 'false');
    const ignoresModes = /^(false|no|off|0)$/i.test(settingOf(store.repository, 'core.filemode') ?? '');
    const known = new Map<string, string>();
    for (const path of pending.changed) {
      const entry = exact.get(path);
      if (!entry?.startsWith('100') || filtered.has(path)) continue;
      const isLargeAndNew = !staged.has(path) && (pending.sizes.get(path) ?? 0) > 2 * LARGE_BYTES;
      if ((convertsAll || converted.has(path)) && !isLargeAndNew) continue;
      const mode = staged.get(path)?.slice(0, 6) ?? '100644';
      known.set(path, ignoresModes ? mode + entry.slice(6) : entry);
    }
    return known;
  };
}
