import type { Env } from '../../base/env.ts';
import type { Session } from '../../records/session.ts';
import { openSessionStore } from '../../sessions/review/open.ts';
import { bind, busy, wheelRows, type Ui, type View } from '../ui/index.ts';
import { drawReview } from './draw.ts';
import { reviewKeys } from './keys.ts';
import { Review } from './model.ts';

/** Shows what a session changed, from where it can be commented on, committed, merged or undone. */
export async function openReview(ui: Ui, session: Session, env: Env): Promise<void> {
  const review = await busy(ui, `Reading the changes of ${session.name}`, async () => {
    const loading = new Review(ui, env, await openSessionStore(session, env), session, () => ui.close(view));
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
