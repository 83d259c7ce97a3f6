import { instructionRefusal } from '../agents/agent.ts';
import { userHome } from '../base/paths.ts';
import { request } from '../records/control.ts';
import { findSession } from '../records/list.ts';
import { canRetry, type Session } from '../records/session.ts';
import { attachSession } from '../sessions/attach.ts';
import { openShell } from '../sessions/command-window.ts';
import { hibernateSession } from '../sessions/hibernation.ts';
import { checkName, freeName } from '../sessions/names.ts';
import { longestWaiting } from '../sessions/next.ts';
import { sendPrompt } from '../sessions/prompts.ts';
import { renameSession } from '../sessions/rename.ts';
import { stopSession } from '../sessions/stop.ts';
import type { Board } from './board/board.ts';
import { named } from './board/labels.ts';
import { FormView } from './launch/form-view.ts';
import type { Launcher } from './launch/launcher.ts';
import type { Merges } from './review/merges.ts';
import { confirm, message } from './ui/dialogs.ts';
import { askLine, editText } from './ui/editor.ts';
import { type Line, muted } from './ui/text.ts';
import type { Ui } from './ui/ui.ts';

/** What the main screen's keys and actions work on. */
export interface MainScreen {
  readonly ui: Ui;
  readonly cwd: string;
  readonly board: Board;
  readonly merges: Merges;
  readonly launcher: Launcher;
  checkSettings(): void;
  openInbox(): Promise<void>;
  /** Does slow work while the keys stay live, with a line that shows meanwhile and one for its end. */
  runInBackground(start: string, work: (quitting: AbortSignal) => Promise<Line>): void;
  /** Called once the user is in another window, which a popup would cover. */
  closeIfPopup(): void;
  quit(): Promise<void>;
}

/** Goes to the session's window, restarting it first if it had stopped. */
export async function attach(dashboard: MainScreen, session: Session): Promise<void> {
  const { ui, board, launcher } = dashboard;
  board.select(session.id);
  if (!session.running) {
    const { restarted } = await launcher.restart([session], false);
    if ((await restarted).length === 0) return;
  }
  await attachSession(session, ui.env, () => dashboard.closeIfPopup());
}

export async function attachNext(dashboard: MainScreen): Promise<void> {
  const session = longestWaiting(dashboard.board.all);
  if (session) await attach(dashboard, session);
  else dashboard.ui.flash(muted('No session waits for you.'));
}

export async function newSession(dashboard: MainScreen): Promise<void> {
  const { ui, cwd, board, launcher } = dashboard;
  // The home cannot be a workspace, so the selected session's project is a better guess.
  const dir = cwd === userHome(ui.env) ? (board.selected?.project ?? cwd) : cwd;
  await new FormView(ui, dir, launcher).open();
  dashboard.checkSettings();
}

export function stop(dashboard: MainScreen): void {
  const { ui, board } = dashboard;
  const sessions = board.targets.filter(isStoppable);
  board.clearMarks();
  dashboard.runInBackground(`Stopping ${named(sessions)}…`, async () => {
    await Promise.all(sessions.map((session) => stopSession(session, ui.env)));
    return `Stopped ${named(sessions)}.`;
  });
}

/** Stopping one that was interrupted takes it off the list of those to restore. */
export function isStoppable({ running, state }: Session): boolean {
  return running || state.interrupted === true;
}

export function isAwakeAndIdle({ running, state }: Session): boolean {
  return running && state.status === 'idle' && !state.hibernated;
}

export function hibernate(dashboard: MainScreen): void {
  const { ui, board } = dashboard;
  const sessions = board.targets.filter(isAwakeAndIdle);
  board.clearMarks();
  dashboard.runInBackground(`Hibernating ${named(sessions)}…`, async () => {
    await Promise.all(sessions.map((session) => hibernateSession(session, ui.env)));
    return `Hibernated ${named(sessions)}.`;
  });
}

export function isInTurn({ running, state }: Session): boolean {
  return running && (state.status === 'working' || (state.status === 'waiting' && !state.failedTurn));
}

export function interrupt(dashboard: MainScreen): void {
  const sessions = dashboard.board.targets.filter(isInTurn);
  dashboard.board.clearMarks();
  dashboard.runInBackground(`Interrupting ${named(sessions)}…`, async () => {
    const { interruptSession } = await import('../sessions/interrupt.ts');
    const outcomes = await Promise.all(sessions.map((session) => interruptSession(session)));
    const interrupted = sessions.filter((_, index) => outcomes[index]?.interrupted);
    return interrupted.length > 0 ? `Interrupted ${named(interrupted)}.` : 'There was no turn to interrupt.';
  });
}

export function isRetriable({ running, state }: Session): boolean {
  return running && canRetry(state);
}

export function retry(dashboard: MainScreen): void {
  const sessions = dashboard.board.targets.filter(isRetriable);
  dashboard.board.clearMarks();
  dashboard.runInBackground(`Continuing ${named(sessions)}…`, async () => {
    await Promise.all(sessions.map((session) => request(session, 'retry')));
    return `Trying the turn again in ${named(sessions)}.`;
  });
}

export async function restart(dashboard: MainScreen, sessions: Session[], fresh = false): Promise<void> {
  const { ui, board, launcher } = dashboard;
  const lines = ['It starts a new conversation. The files stay as they are.'];
  if (fresh && !(await confirm(ui, { title: `Restart ${named(sessions)} afresh?`, lines, yes: 'restart' }))) return;
  board.clearMarks();
  const { restarted } = await launcher.restart(sessions, fresh);
  dashboard.runInBackground(`Restarting ${named(sessions)}…`, async () => {
    const started = await restarted;
    return started.length > 0 ? `Restarted ${named(started)}.` : undefined;
  });
}

export async function rename({ ui }: MainScreen, session: Session): Promise<void> {
  const accept = (name: string): unknown => renameSession(session, name.trim(), ui.env);
  await askLine(ui, { title: `Rename ${session.name}`, text: session.name, accept });
}

export async function publish({ ui }: MainScreen, session: Session): Promise<void> {
  const { publishPort } = await import('../sessions/publish.ts');
  const accept = async (text: string): Promise<void> => {
    const { sandbox, host } = await publishPort(findSession(ui.env, session.id), Number(text), ui.env);
    ui.flash(`Port ${sandbox} of ${session.name} is at http://localhost:${host}`);
  };
  const note = 'The port in the sandbox. It becomes reachable from this machine only.';
  await askLine(ui, { title: `Publish a port of ${session.name}`, placeholder: 'such as 3000', note, accept });
}

export async function fork(dashboard: MainScreen, session: Session): Promise<void> {
  const { ui, board, launcher } = dashboard;
  const name = await askLine(ui, {
    title: `Fork ${session.name}`,
    text: freeName(`${session.name}-fork`, board.all),
    note: 'The name of the new session and its branch. It gets a copy of the files and the conversation.',
    accept: (text) => checkName(text.trim(), board.all),
  });
  if (name === undefined) return;
  dashboard.runInBackground(`Forking ${session.name}…`, async () => {
    const { forkSession } = await import('../sessions/fork.ts');
    const copy = await forkSession(findSession(ui.env, session.id), name.trim(), launcher.caller);
    const refusal = copy.state.warnings.find((warning) => warning === instructionRefusal(copy.program));
    if (refusal) await message(ui, { title: `No custom instruction for ${copy.name}`, lines: [refusal] });
    return `Forked ${session.name} as ${copy.name}.`;
  });
}

export async function prompt({ ui, board }: MainScreen): Promise<void> {
  const sessions = board.targets.filter(({ running }) => running);
  const unsent = [...sessions];
  let queued = false;
  const accept = async (text: string): Promise<void> => {
    // After a failure the editor stays open, and a second try must not reach anyone twice.
    for (const { id } of [...unsent]) {
      const session = findSession(ui.env, id);
      queued = (await sendPrompt(ui.env, session, text)).queued || queued;
      unsent.shift();
    }
  };
  const note = 'A session that is busy gets it when it is idle.';
  const sent = await editText(ui, { title: `Prompt for ${named(sessions)}`, note, enterSends: true, accept });
  if (sent === undefined) return;
  board.clearMarks();
  ui.flash(`${queued ? 'Queued for' : 'Sent to'} ${named(sessions)}.`);
}

export async function shell(dashboard: MainScreen, session: Session): Promise<void> {
  await openShell(session, dashboard.ui.env);
  dashboard.closeIfPopup();
}

/** A reviewer has no changes of its own, so it shows its author's. */
export async function review({ ui, board, merges }: MainScreen, session: Session): Promise<void> {
  const { openReview } = await import('./review/screen.ts');
  await openReview(ui, board.all.find(({ id }) => id === session.reviewOf) ?? session, merges);
}

export async function compare(dashboard: MainScreen, session: Session): Promise<void> {
  await (await import('./compare/screen.ts')).openComparison(dashboard, session);
}

export async function answer({ ui }: MainScreen, session: Session): Promise<void> {
  await (await import('./reading.ts')).showAnswer(ui, session);
}

export async function logs({ ui }: MainScreen, session: Session): Promise<void> {
  await (await import('./reading.ts')).showLogs(ui, session);
}

export async function settings(dashboard: MainScreen): Promise<void> {
  const { ui, cwd } = dashboard;
  const { openSettings } = await import('./settings/screen.ts');
  await openSettings(ui, cwd);
  dashboard.checkSettings();
}
