import { textAt } from '../../../agents/tree.ts';
import { Folder } from '../../../base/folder.ts';
import { homeFile } from '../../../credentials/files.ts';
import { readSignIn } from '../../../credentials/sets.ts';
import type { Ledger } from '../../../home/ledger.ts';
import { type HomePlan, ramHome } from '../../../home/plan.ts';
import { parseSettings } from '../../../home/settings-file.ts';
import type { Supervised } from '../../core/feature.ts';

export const SIGN_IN_ONLY_IN_RAM = 'it has a sign-in that exists only in RAM';

/** Keeps the session from hibernating while its real credential files or keys are not those that a wake would give it. */
export function guardSignIns(session: Supervised, ledger: Ledger): void {
  const { runDir, broker } = session.plan;
  const ram = new Folder(ramHome(runDir));
  const textOf = (path: string): string | undefined => ram.read(path)?.toString();
  const paths = ledger.credentialFiles.filter((path) => !broker?.signIns.some((hidden) => hidden.path === path));
  const atStart = new Map(paths.map((path) => [path, textOf(path)]));
  const atWake = (path: string): string | undefined => {
    const shared = ledger.shared.find((file) => file.path === path);
    if (!shared) return atStart.get(path);
    const saved = readSignIn(shared.store);
    return saved?.id === shared.id ? saved.files[path] : undefined;
  };
  const hasNewKey = ([path, { base, fleetingKeys }]: [string, Ledger['settings'][string]]): boolean => {
    const now = parseSettings(path, ram.read(path));
    return fleetingKeys.some((key) => ![undefined, textAt(base, key)].includes(textAt(now, key)));
  };
  session.events.on('hibernating', (reasons) => {
    const hasChanged = paths.some((path) => textOf(path) !== atWake(path));
    if (hasChanged || Object.entries(ledger.settings).some(hasNewKey)) reasons.push(SIGN_IN_ONLY_IN_RAM);
  });
}

/** Notes the shared files for `withKeptSignIns`. */
export function keepSignIns({ plan, carried }: Supervised, { shared }: Ledger): void {
  const ram = new Folder(ramHome(plan.runDir));
  for (const { path } of shared) (carried.signIns ??= {})[path] = ram.read(path)?.toString() ?? '';
}

/** After a `logout` or a new `login`, a woken session keeps the sign-in that it had, as one that runs does. */
export function withKeptSignIns({ carried: { signIns = {} } }: Supervised, plan: HomePlan): HomePlan {
  const gone = plan.shared.filter(({ path, store, id }) => signIns[path] && readSignIn(store)?.id !== id);
  const files = Object.fromEntries(gone.map(({ path }) => [path, homeFile(signIns[path] ?? '')]));
  return { ...plan, files: { ...plan.files, ...files }, shared: plan.shared.filter((file) => !gone.includes(file)) };
}
