import type { Session } from '../../records/session.ts';
import { withBranch } from '../../sessions/review/merge.ts';
import { followMove } from '../../sessions/review/moved.ts';
import { openSessionStore } from '../../sessions/review/open.ts';
import { busy } from '../ui/dialogs.ts';
import { bind, type KeyTable } from '../ui/keys.ts';
import type { Ui } from '../ui/ui.ts';
import { box, wheelRows } from '../ui/widgets.ts';
import { comment, commit, undo, undoToCheckpoint } from './actions.ts';
import { drawReview } from './draw.ts';
import { merge, showMerge } from './merge.ts';
import type { Merges } from './merges.ts';
import { Review } from './model.ts';

const PAN_COLUMNS = 20;

const hasFiles = ({ files }: Review): boolean => files.length > 0;

export const reviewKeys: KeyTable<Review> = {
  title: 'Review',
  bindings: [
    { keys: ['Up', 'k'], help: 'the file above', run: (it) => it.moveFile(-1) },
    { keys: ['Down', 'j'], help: 'the file below', run: (it) => it.moveFile(1) },
    { keys: ['Home', 'g'], help: 'the first file', run: (it) => it.moveFile(-Infinity) },
    { keys: ['End', 'G'], help: 'the last file', run: (it) => it.moveFile(Infinity) },
    { keys: ['n'], help: 'the next hunk', hint: 'hunk', when: hasFiles, run: (it) => it.moveHunk(1) },
    { keys: ['p'], help: 'the hunk before', when: hasFiles, run: (it) => it.moveHunk(-1) },
    { keys: ['Space', 'PageDown'], help: 'a page down in the diff', run: ({ pane }) => pane?.scroll(pane.pageRows) },
    { keys: ['b', 'PageUp'], help: 'a page up in the diff', run: ({ pane }) => pane?.scroll(-pane.pageRows) },
    { keys: ['J'], help: 'a line down in the diff', run: ({ pane }) => pane?.scroll(1) },
    { keys: ['K'], help: 'a line up in the diff', run: ({ pane }) => pane?.scroll(-1) },
    { keys: ['Right', 'l'], help: 'further right in long lines', run: ({ pane }) => pane?.pan(PAN_COLUMNS) },
    { keys: ['Left', 'h'], help: 'back to the left', run: ({ pane }) => pane?.pan(-PAN_COLUMNS) },
    { keys: ['m'], help: 'send the agent a comment on the marked hunk', hint: 'comment', when: hasFiles, run: comment },
    {
      keys: ['t'],
      help: 'switch between all changes and the last turn',
      hint: 'turn',
      run: (it) => it.reload(it.extent === 'all' ? 'turn' : 'all'),
    },
    { keys: ['c'], help: 'commit', hint: 'commit', run: commit },
    { keys: ['M'], help: 'merge into the base branch', hint: 'merge', when: (it) => !!it.session.worktree, run: merge },
    { keys: ['u'], help: 'undo the last turn, or the last undo', hint: 'undo', run: (it) => undo(it) },
    { keys: ['U'], help: 'return to a chosen checkpoint', run: undoToCheckpoint },
    { keys: ['r'], help: 'look at the files again', run: (it) => it.reload() },
    { keys: ['Escape', 'q'], help: 'back to the sessions', hint: 'back', pinned: true, run: (it) => it.close() },
  ],
};

/** Shows what a session changed, from where it can be commented on, committed, merged or undone. */
export async function openReview(ui: Ui, found: Session, merges: Merges): Promise<void> {
  if (merges.has(found.id)) return ui.flash((await showMerge(ui, merges, withBranch(found))).news);
  const session = await followMove(found, ui.env);
  const review = await busy(ui, `Reading the changes of ${session.name}`, async () => {
    const loading = new Review(ui, await openSessionStore(session, ui.env), merges, session);
    await loading.load();
    return loading;
  });
  const element = box();
  const diff = box({ parent: element });
  element.append(review.list.element);
  await ui.open((close) => {
    review.close = close;
    return {
      element,
      keys: () => bind(reviewKeys, review),
      draw: () => drawReview(review, element, diff),
      onMouse(mouse) {
        if (wheelRows(mouse)) return review.pane?.scroll(wheelRows(mouse));
        return review.list.onMouse(mouse) && review.showSelected();
      },
    };
  });
}
