import type { Env } from '../../base/env.ts';
import type { Session } from '../../records/session.ts';
import { withBranch } from '../../sessions/review/merge.ts';
import { followMove } from '../../sessions/review/moved.ts';
import { openSessionStore } from '../../sessions/review/open.ts';
import { bind, busy, wheelRows, type Ui, type View } from '../ui/index.ts';
import { drawReview } from './draw.ts';
import { reviewKeys } from './keys.ts';
import { showMerge } from './merge.ts';
import { Merges } from './merges.ts';
import { Review } from './model.ts';

/** Shows what a session changed, from where it can be commented on, committed, merged or undone. */
export async function openReview(ui: Ui, found: Session, env: Env, merges = new Merges()): Promise<void> {
  if (merges.has(found.id)) return ui.flash((await showMerge(ui, merges, withBranch(found))).news);
  const session = await followMove(found, env);
  const review = await busy(ui, `Reading the changes of ${session.name}`, async () => {
    const loading = new Review(ui, env, await openSessionStore(session, env), merges, session, () => ui.close(view));
    await loading.reload();
    return loading;
  });
  const view: View = {
    keys: () => bind(reviewKeys, review),
    draw: (canvas) => drawReview(canvas, review),
    onMouse(mouse) {
      if (wheelRows(mouse)) return review.pane?.scroll(wheelRows(mouse));
      return review.list.onMouse(mouse) && review.showSelected();
    },
  };
  await ui.open(view);
}
