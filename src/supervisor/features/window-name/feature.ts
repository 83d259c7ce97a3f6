import { showInWindowName } from '../../../records/window-name.ts';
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
      const { plan, name = '', state } = session;
      const { tmux } = session.state;
      const window = await showInWindowName({ ...plan, name, state });
      if (window && window !== tmux.window) session.update({ tmux: { ...tmux, window } });
    }
    busy = false;
  };
  for (const event of ['status', 'renamed', 'resize'] as const) session.events.on(event, () => void refresh());
  void refresh();
};
