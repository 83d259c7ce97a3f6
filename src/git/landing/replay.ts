import { type Base, mergeThreeWay, standInCommit } from '../checkpoints/history.ts';
import type { Store } from '../checkpoints/store.ts';
import { isOn } from '../core/open-repository.ts';

/**
 * Makes the branch's own commits again on top of the base, as `git rebase` would, in no checkout. Returns the last, or
 * nothing if one of them does not apply.
 */
export async function replayCommits(store: Store, tip: string, base: Base): Promise<string | undefined> {
  const { writer } = store;
  const sign = isOn(store.repository, 'commit.gpgsign') ? ['-S'] : [];
  const options = ['-z', '--reverse', '--topo-order', '--no-merges', '--date=raw', '--format=%H%n%an%n%ae%n%ad%n%B'];
  const notOwn = [base.history, ...(base.lostStart ? [base.lostStart] : [])];
  const log = await writer.text(['log', ...options, tip, '--not', ...notOwn, '--']);
  let last = base.tip;
  for (const entry of log.split('\0').filter(Boolean)) {
    const [commit = '', name = '', email = '', date = '', ...message] = entry.split('\n');
    const parents = (await writer.text(['rev-parse', `${commit}^@`])).split('\n').filter(Boolean);
    const { tree, conflicts } = await mergeThreeWay(
      writer,
      await standInCommit(writer, `${last}^{tree}`, parents),
      commit,
    );
    if (conflicts.length > 0) return undefined;
    const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    last = await writer
      .with({ cwd: store.dir, env })
      .text(['commit-tree', ...sign, tree, '-p', last], message.join('\n'));
  }
  return last;
}
