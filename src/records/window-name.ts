import { isSandboxed } from '../runtimes/traits.ts';
import { nameWindow } from '../tmux/windows.ts';
import { type Session, STATUS_SYMBOLS } from './session.ts';

/** Names the session's window by its status and name. Returns the id of the window that its pane is in now. */
export async function showInWindowName(session: Pick<Session, 'id' | 'name' | 'runtime' | 'state'>): Promise<string> {
  const { tmux, status } = session.state;
  const title = `${STATUS_SYMBOLS[status]} ${session.name}${isSandboxed(session) ? '' : ' (host)'}`;
  return tmux ? nameWindow(tmux, session.id, title) : '';
}
