import { STATUS_SYMBOLS } from '../../../records/session.ts';
import { isSandboxed } from '../../../runtimes/traits.ts';
import { nameWindow } from '../../../tmux/windows.ts';
import type { Feature } from '../../core/feature.ts';

/** Shows the session's status and name in tmux's status line, and notices when the pane is moved to another window. */
export const windowName: Feature = (session) => {
  let busy = false;
  let stale = false;
  const refresh = async (): Promise<void> => {
    stale = true;
    if (busy) return;
    for (busy = true; stale && session.state.tmux;) {
      stale = false;
      const { tmux, status } = session.state;
      const name = `${STATUS_SYMBOLS[status]} ${session.name}${isSandboxed(session.plan) ? '' : ' (host)'}`;
      const window = await nameWindow(tmux, session.plan.id, name);
      if (window && window !== tmux.window) session.update({ tmux: { ...tmux, window } });
    }
    busy = false;
  };
  for (const event of ['status', 'renamed', 'resize'] as const) session.events.on(event, () => void refresh());
  void refresh();
};
