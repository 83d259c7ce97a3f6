import { basename, dirname, join } from 'node:path';
import { agentsIn } from '../../../agents/table.ts';
import { describeError } from '../../../base/errors.ts';
import { watchPath } from '../../../base/watch-path.ts';
import { writablePlaces } from '../../../base/writable-places.ts';
import { placesInHome } from '../../../home/mount-points.ts';
import { type HomePlan, ramHome } from '../../../home/plan.ts';
import { saveChangedSettings, saveHomeOnExit } from '../../../home/save-back.ts';
import { prepareSessionHome } from '../../../home/session-home.ts';
import { syncSharedFile } from '../../../home/shared-file.ts';
import type { Cleanup, Supervised } from '../../core/feature.ts';
import { guardSignIns, keepSignIns, withKeptSignIns } from './sign-ins.ts';

const SETTINGS_DELAY_MS = 1000;

/** Makes the session's RAM folders, and saves refreshed sign-ins and changed settings as they are written. */
export async function keepRamHome(session: Supervised, homePlan: HomePlan): Promise<Cleanup> {
  const { plan, env } = session;
  const ledger = await prepareSessionHome({
    plan: withKeptSignIns(session, homePlan),
    agents: agentsIn(plan),
    runDir: plan.runDir,
    mountPoints: placesInHome(plan),
    secrets: [...plan.secretNames.map((name) => plan.env[name] ?? ''), ...homePlan.secrets],
    writablePlaces: writablePlaces(plan, env),
    copyUserSettings: plan.settings.copy_user_settings,
    env,
    warn: (text) => session.warn(text),
  });
  guardSignIns(session, ledger);
  const ram = ramHome(plan.runDir);
  let hasWarned = false;
  const failed = (error: unknown): void => {
    if (!hasWarned) session.warn(`Could not save the agent's sign-in or settings: ${describeError(error)}`);
    hasWarned = true;
  };
  const stops = [
    ...ledger.shared.map((file) =>
      onChange(join(ram, file.path), 0, () => syncSharedFile(file, plan.runDir, env).catch(failed)),
    ),
    ...Object.keys(ledger.settings).map((path) =>
      onChange(join(ram, path), SETTINGS_DELAY_MS, () => saveChangedSettings(plan.runDir).catch(failed)),
    ),
  ];
  return async () => {
    await Promise.all(stops.map((stop) => stop()));
    if (session.isAsleep) keepSignIns(session, ledger);
    await saveHomeOnExit(plan.runDir, env);
  };
}

/** Does the work after the file has changed, one run at a time. The result stops that, and waits for the last run. */
function onChange(file: string, delayMs: number, work: () => Promise<void>): () => Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let last = Promise.resolve();
  const run = (): Promise<void> => {
    timer = undefined;
    return work();
  };
  const schedule = (): void => {
    timer ??= setTimeout(() => (last = last.then(run)), delayMs);
  };
  // The folder is watched, since the file may be replaced.
  const unwatch = watchPath(dirname(file), (name) => (name === null || name === basename(file)) && schedule());
  return () => {
    unwatch();
    clearTimeout(timer);
    return last;
  };
}
