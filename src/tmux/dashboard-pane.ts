import { identify, isAlive } from '../base/process-identity.ts';
import { answer, askTmux, type Server } from './tmux.ts';

const OPTION = '@sandmux-dashboard';

/** The pane that shows a dashboard. The mark names the process, because a killed one cannot take its mark away. */
export async function findDashboard(server: Server): Promise<{ pane: string; session: string } | undefined> {
  const format = answer(`#{pane_id} #{session_id} #{${OPTION}}`);
  const marked = await askTmux(server, ['list-panes', '-a', '-F', format, '-f', `#{${OPTION}}`]);
  for (const line of marked.split('\n')) {
    const [pane = '', session = '', pid, started] = line.split(' ');
    if (started && isAlive({ pid: Number(pid), started })) return { pane, session };
  }
  return undefined;
}

/** Marks the pane as showing this process's dashboard for the time of the work. */
export async function asDashboard(server: Server, pane: string, work: () => Promise<void>): Promise<void> {
  const { pid, started } = identify(process.pid);
  await askTmux(server, ['set-option', '-p', '-t', pane, OPTION, `${pid} ${started}`]);
  try {
    await work();
  } finally {
    await askTmux(server, ['set-option', '-pu', '-t', pane, OPTION]);
  }
}
