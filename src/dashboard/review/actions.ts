import { UsageError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import { sendPrompt } from '../../sessions/prompts.ts';
import { commitSession } from '../../sessions/review/commit.ts';
import { defaultMessage } from '../../sessions/review/message.ts';
import {
  applyUndo,
  describeOverlaps,
  describeTarget,
  planUndo,
  summariseCheckpoints,
} from '../../sessions/review/undo.ts';
import { busy, confirm, message, pick } from '../ui/dialogs.ts';
import { askLine, editText } from '../ui/editor.ts';
import { attention, bad, fit, good, muted } from '../ui/text.ts';
import type { Review } from './model.ts';

const QUOTED_LINES = 80;
const QUOTED_COLUMNS = 300;
const LISTED_FILES = 200;

export async function comment(review: Review): Promise<void> {
  const { ui, list, pane } = review;
  const path = list.selected?.path;
  const hunk = pane?.selectedHunk ?? [];
  const sent = await editText(ui, {
    title: `Comment on ${path}`,
    note: hunk[0] ? `The agent gets this with the marked hunk, ${hunk[0]}` : undefined,
    enterSends: true,
    async accept(text) {
      if (!text.trim()) throw new UsageError('the comment is empty', 'Type something, or leave with Esc.');
      await sendPrompt(ui.env, review.currentSession(), printable(commentPrompt(path ?? '', hunk, text)));
    },
  });
  if (sent !== undefined) ui.flash(good(`Sent the comment to ${review.session.name}.`));
}

export async function commit(review: Review): Promise<void> {
  const { ui, session } = review;
  const note = [
    'Type a message, or leave it empty for one made from the task and the reply.',
    !session.worktree && ' This commits all that is open in the workspace, your own changes too.',
  ];
  const usual = await defaultMessage(review.currentSession(), ui.env);
  const text = await askLine(ui, { title: `Commit ${session.name}`, placeholder: usual.split('\n')[0], note });
  if (text === undefined) return;
  const result = await busy(ui, `Committing ${session.name}`, () =>
    commitSession(review.currentSession(), ui.env, text.trim() ? text : usual),
  );
  ui.flash(result.commit ? good(`Committed ${result.commit.slice(0, 8)}.`) : 'There is nothing to commit.');
  await review.reload();
  if (result.warnings.length > 0) await message(ui, { title: 'Not everything was committed', lines: result.warnings });
}

export async function undo(review: Review, checkpoint?: number): Promise<void> {
  const { ui } = review;
  const session = review.currentSession();
  const planned = await busy(ui, 'Comparing the files', () => planUndo(session, ui.env, checkpoint));
  const { files, target, caution, kept, overlaps } = planned;
  if (files.length === 0) return ui.flash(`The files are already as at ${describeTarget(planned)}.`);
  const lines = [
    ...(overlaps.length > 0 ? [bad(`This also takes back later work: ${describeOverlaps(planned)}.`), ''] : []),
    ...(caution ? [attention(`${caution}.`), ''] : []),
    ...files.slice(0, LISTED_FILES).map(({ action, path }) => [muted(fit(action, 9)), path]),
    ...(files.length > LISTED_FILES ? [muted(`and ${files.length - LISTED_FILES} more`)] : []),
    ...(kept.length > 0 ? ['', muted(`Later changes stay, in ${kept.slice(0, LISTED_FILES).join(', ')}.`)] : []),
  ];
  if (!(await confirm(ui, { title: `Return the files to checkpoint ${target.number}?`, lines, yes: 'undo' }))) return;
  await busy(ui, 'Undoing', () => applyUndo(session, ui.env, planned));
  ui.flash(good(`The files are as at ${describeTarget(planned)}. Press u to take that back.`));
  await review.reload();
}

export async function undoToCheckpoint(review: Review): Promise<void> {
  const { ui } = review;
  const checkpoints = await busy(ui, 'Reading the checkpoints', () =>
    summariseCheckpoints(review.currentSession(), ui.env),
  );
  const options = checkpoints.toReversed().map(({ number, kind, at, changes }) => ({
    label: `${String(number).padStart(3)}  ${kind}`,
    note: `${new Date(at).toLocaleString('sv')}  +${changes.added} -${changes.removed}`,
    value: number,
  }));
  const number = await pick(ui, { title: 'Return the files to which checkpoint?', options });
  if (number !== undefined) await undo(review, number);
}

function commentPrompt(path: string, hunk: string[], text: string): string {
  const quoted = hunk.slice(0, QUOTED_LINES).map((line) => line.replace(/\r$/, '').slice(0, QUOTED_COLUMNS));
  const cut = hunk.length > QUOTED_LINES ? [`(and ${hunk.length - QUOTED_LINES} more lines)`] : [];
  const block = hunk.length > 0 ? ['```diff', ...quoted, '```', ...cut, ''] : [];
  return [`A comment on your change to ${path}:`, '', ...block, text.trim()].join('\n');
}
