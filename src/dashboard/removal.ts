import { describeError, SandmuxError } from '../base/errors.ts';
import { shortenHome } from '../base/paths.ts';
import type { Session } from '../records/session.ts';
import { removeSession, UnsavedWorkError } from '../sessions/remove.ts';
import { unsavedWork } from '../sessions/review/drop-work.ts';
import type { MainScreen } from './actions.ts';
import { counted, named } from './board/labels.ts';
import { busy, choose, confirm } from './ui/dialogs.ts';
import { attention, bold, fit, muted } from './ui/text.ts';

export function remove(dashboard: MainScreen): Promise<void> {
  const [first, ...others] = dashboard.board.targets;
  return first && others.length === 0 ? removeOne(dashboard, first) : removeSeveral(dashboard, dashboard.board.targets);
}

/** Lists what `sandmux prune` would remove, and asks. */
export async function prune(dashboard: MainScreen): Promise<void> {
  const { ui } = dashboard;
  const pruning = await import('../sessions/prune.ts');
  const items = await busy(ui, 'Looking for what can go', () => pruning.planPrune(ui.env));
  if (items.length === 0)
    return ui.flash('Nothing to prune: no stopped session is merged or empty, and no cache is unused.');
  const lines = items.map(({ kind, name, reason }) => [
    muted(fit(kind, 9)),
    shortenHome(name, ui.env),
    muted(`  ${reason}`),
  ]);
  if (!(await confirm(ui, { title: 'Prune these?', lines, yes: 'prune', width: 100 }))) return;
  dashboard.runInBackground('Pruning…', async () => {
    const { removed, problems } = await pruning.prune(items, ui.env);
    const count = (kind: string): string => counted(removed.filter((item) => item.kind === kind).length, kind);
    const news = `Removed ${count('session')} and ${count('cache')}.`;
    if (problems.length > 0) throw new SandmuxError(news, problems.join('\n'));
    return news;
  });
}

async function removeOne(dashboard: MainScreen, session: Session): Promise<void> {
  const { ui, board } = dashboard;
  const lines = [
    'This stops it, and removes its logs, checkpoints and worktree. If that would lose work, you are asked again.',
  ];
  if (!(await confirm(ui, { title: `Delete ${session.name}?`, lines, yes: 'delete' }))) return;
  board.clearMarks();
  dashboard.runInBackground(`Deleting ${session.name}…`, async () => {
    try {
      await removeSession(session, ui.env);
    } catch (error) {
      if (!(error instanceof UnsavedWorkError)) throw error;
      // Not `y`, which may have been pressed twice.
      const drop = { keys: ['X'], label: 'delete it and lose this work', value: true };
      if (!(await choose(ui, { title: error.message, lines: error.losses }, [drop]))) return undefined;
      await removeSession(session, ui.env, { force: true });
    }
    return 'Deleted 1 session.';
  });
}

/** Looks for unsaved work first, so that one question covers them all. */
async function removeSeveral(dashboard: MainScreen, sessions: Session[]): Promise<void> {
  const { ui, board } = dashboard;
  const looking = muted('Looking for unsaved work…');
  ui.flash(looking);
  const losses = new Map<Session, string[]>();
  for (const session of sessions) {
    const found = await unsavedWork(session, ui.env, board.all).catch((error: unknown) => [describeError(error)]);
    if (found.length > 0) losses.set(session, found);
  }
  ui.unflash(looking);
  const chosen = await askWhich(dashboard, sessions, losses);
  if (!chosen) return;
  board.clearMarks();
  dashboard.runInBackground(`Deleting ${named(chosen)}…`, async () => {
    const failures: string[] = [];
    // The queued ones first, which would otherwise start in the places that the others leave.
    for (const session of chosen.toSorted((a, b) => Number(!a.state.queued) - Number(!b.state.queued))) {
      const fail = (error: unknown): unknown => failures.push(`${session.name}: ${describeError(error)}`);
      await removeSession(session, ui.env, { force: losses.has(session) }).catch(fail);
    }
    const deleted = `Deleted ${counted(chosen.length - failures.length, 'session')}.`;
    if (failures.length > 0) throw new SandmuxError(`${deleted} These stay:`, failures.join('\n'));
    return deleted;
  });
}

async function askWhich(
  { ui }: MainScreen,
  sessions: Session[],
  losses: Map<Session, string[]>,
): Promise<Session[] | undefined> {
  const title = `Delete ${named(sessions)}?`;
  const safe = sessions.filter((session) => !losses.has(session));
  const safeNames = safe.map(({ name }) => name).join(', ');
  const effect = 'This stops them, and removes their logs, checkpoints and worktrees.';
  if (losses.size === 0) {
    return (await confirm(ui, { title, lines: [safeNames, '', effect], yes: 'delete' })) ? sessions : undefined;
  }
  const lines = [
    effect,
    ...(safe.length > 0 ? ['', `Nothing is lost with ${safeNames}.`] : []),
    '',
    attention('This work exists nowhere else:'),
    ...[...losses].flatMap(([{ name }, found]) => [bold(name), ...found.map((loss) => `  ${loss}`)]),
  ];
  return choose(ui, { title, lines }, [
    ...(safe.length > 0 ? [{ keys: ['y'], label: `delete the ${safe.length} with none`, value: safe }] : []),
    { keys: ['X'], label: 'delete all and lose it', value: sessions },
  ]);
}
