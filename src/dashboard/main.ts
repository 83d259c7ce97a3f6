import type { Env } from '../base/env.ts';
import { watchSessions } from '../sessions/watch.ts';
import { Dashboard } from './dashboard.ts';
import { Ui } from './ui/ui.ts';

const TICK_MS = 30_000;

/** Shows the dashboard in this terminal, and resolves when it is quit. A popup also ends once it has attached. */
export async function runDashboard(env: Env, cwd: string, { popup = false } = {}): Promise<void> {
  const ui = new Ui(env);
  try {
    await ui.open((close) => {
      const dashboard = new Dashboard(ui, cwd, popup, () => {
        clearInterval(clock);
        watch.close();
        close();
      });
      const watch = watchSessions(env, (listing) => dashboard.update(listing));
      const clock = setInterval(() => dashboard.tick(), TICK_MS);
      // After the first frame, which does not need the settings.
      setImmediate(() => dashboard.checkSettings());
      return dashboard;
    });
  } finally {
    ui.destroy();
  }
}
