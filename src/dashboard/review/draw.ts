import { ABSENT, SUBMODULE, totalOf, type ChangedFile } from '../../git/checkpoints/diff.ts';
import { counted, lineCounts } from '../board/labels.ts';
import {
  accent,
  attention,
  bad,
  bold,
  centred,
  fit,
  good,
  heading,
  joined,
  type Line,
  lineWidth,
  muted,
  rule,
  type Size,
  spread,
} from '../ui/text.ts';
import { type Box, INSET, inside, place, show } from '../ui/widgets.ts';
import type { Review } from './model.ts';

const SIDE_BY_SIDE_FROM = 120;
const STATUS_MARKS: Record<ChangedFile['status'], Line> = {
  added: good('A'),
  modified: attention('M'),
  deleted: bad('D'),
  renamed: accent('R'),
};

/** The list of files and the diff lie in `element`, side by side where it is wide enough. */
export function drawReview(review: Review, element: Box, diff: Box): void {
  const { list, files } = review;
  const conflicts = (review.session.state.conflicts?.found ?? [])
    .slice(0, 3)
    .map((conflict) => attention(` ! conflicts with ${conflict.with}: ${conflict.files.join(', ')}`));
  show(element, [header(review, element.width), ...conflicts]);
  const top = 2 + conflicts.length;
  const beside = files.length > 0 && element.width >= SIDE_BY_SIDE_FROM;
  const left = Math.min(56, Math.floor(element.width / 3));
  const height = Math.min(files.length, Math.max(1, Math.floor((element.height - top) / 4)));
  place(list.element, beside ? { top, left: 1, width: left - 3 } : { top, ...INSET, height });
  place(diff, beside ? { top, left } : { top: top + height });
  list.draw((file) => fileRow(file, list.element.width));
  const size = inside(diff);
  show(diff, list.selected ? diffLines(review, list.selected, size) : centred(emptyText(review), size));
}

function header({ session: { name, worktree }, files, extent }: Review, width: number): Line {
  const summary = [extent === 'all' ? 'all changes' : 'last turn', muted(counted(files.length, 'file'))];
  const title = heading(bold(`Review ${name}`), worktree && muted(`${worktree.branch} → ${worktree.base}`));
  return [' ', spread(title, joined([...summary, lineCounts(totalOf(files))], '  '), width - 2)];
}

function emptyText({ session: { name, worktree }, extent }: Review): Line[] {
  const whole = worktree ? `${name} has nothing that ${worktree.base} lacks.` : `${name} has changed nothing.`;
  const text = extent === 'all' ? whole : `No turn of ${name} has changed a file yet.`;
  return [text, '', muted('Press r to look again, or Esc to go back.')];
}

function fileRow(file: ChangedFile, width: number): Line {
  const counts = file.added === null ? muted('binary') : lineCounts(file);
  const room = width - 5 - lineWidth(counts);
  const path = file.path.length > room ? `…${file.path.slice(-Math.max(1, room - 1))}` : file.path;
  return [STATUS_MARKS[file.status], ' ', fit(path, room), ' ', counts];
}

function diffLines({ list, files, pane }: Review, file: ChangedFile, { width, height }: Size): Line[] {
  const body = pane?.isEmpty ? ['', ['  ', muted(whyEmpty(file))]] : (pane?.lines({ width, height: height - 1 }) ?? []);
  const name = file.oldPath ? `${file.oldPath} → ${file.path}` : file.path;
  const notes = [modeNote(file), `file ${list.index + 1} of ${files.length}`, pane?.position];
  return [rule(width, [bold(name), '  ', muted(joined(notes, ' · '))]), ...body];
}

function modeNote({ before, after }: ChangedFile): string | undefined {
  if (after.mode === before.mode || after.mode === ABSENT) return undefined;
  if (after.mode === '120000') return 'a link';
  if (after.mode === '100755') return 'executable';
  return before.mode === '100755' ? 'no longer executable' : undefined;
}

function whyEmpty({ added, before, after }: ChangedFile): string {
  if ([before.mode, after.mode].includes(SUBMODULE))
    return `A submodule: ${before.id.slice(0, 8)} → ${after.id.slice(0, 8)}`;
  return added === null ? 'Binary, or larger than 2 MB, so it is not shown.' : 'No line has changed.';
}
