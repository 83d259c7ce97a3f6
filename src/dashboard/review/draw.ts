import { ABSENT, SUBMODULE, totalOf, type ChangedFile } from '../../git/diff.ts';
import {
  accent,
  attention,
  bad,
  bold,
  fit,
  good,
  joined,
  lineWidth,
  muted,
  type Canvas,
  type Line,
} from '../ui/index.ts';
import type { Review } from './model.ts';

const SIDE_BY_SIDE_FROM = 120;
const STATUS_MARKS: Record<ChangedFile['status'], Line> = {
  added: good('A'),
  modified: attention('M'),
  deleted: bad('D'),
  renamed: accent('R'),
};

export function drawReview(canvas: Canvas, review: Review): void {
  const conflicts = (review.session.state.conflicts?.found ?? [])
    .slice(0, 3)
    .map((conflict) => attention(` ! conflicts with ${conflict.with}: ${conflict.files.join(', ')}`));
  drawHeader(canvas, review);
  canvas.lines(conflicts, 1);
  const body = canvas.part({ y: 2 + conflicts.length });
  if (review.files.length === 0) return drawNothing(body, review);
  if (canvas.width >= SIDE_BY_SIDE_FROM) {
    const width = Math.min(56, Math.floor(canvas.width / 3));
    drawFiles(body.part({ x: 1, width: width - 3 }), review);
    return drawDiff(body.part({ x: width }), review);
  }
  const height = Math.min(review.files.length, Math.max(1, Math.floor(body.height / 4)));
  drawFiles(body.part({ x: 1, width: body.width - 2, height }), review);
  return drawDiff(body.part({ y: height }), review);
}

function drawHeader(canvas: Canvas, { session, files, extent }: Review): void {
  const { name, worktree } = session;
  const count = `${files.length} ${files.length === 1 ? 'file' : 'files'}`;
  const summary = [
    joined([extent === 'all' ? 'all changes' : 'last turn', muted(count), countsOf(totalOf(files))], '  '),
    ' ',
  ];
  const branches = worktree && muted(`${worktree.branch} → ${worktree.base}`);
  const title = [' ', joined([bold(accent('sandmux')), bold(`Review ${name}`), branches], '  ')];
  canvas.part({ width: canvas.width - lineWidth(summary) - 1 }).line(0, title);
  canvas.right(0, summary);
}

function drawNothing(canvas: Canvas, { session: { name, worktree }, extent }: Review): void {
  const whole = worktree ? `${name} has nothing that ${worktree.base} lacks.` : `${name} has changed nothing.`;
  const y = Math.floor(canvas.height / 3);
  canvas.centre(y, extent === 'all' ? whole : `No turn of ${name} has changed a file yet.`);
  canvas.centre(y + 2, muted('Press r to look again, or Esc to go back.'));
}

function drawFiles(canvas: Canvas, { list }: Review): void {
  list.draw(canvas, (file) => {
    const counts = file.added === null ? muted('binary') : countsOf(file);
    const room = canvas.width - 5 - lineWidth(counts);
    const path = file.path.length > room ? `…${file.path.slice(-Math.max(1, room - 1))}` : file.path;
    return [STATUS_MARKS[file.status], ' ', fit(path, room), ' ', counts];
  });
}

function drawDiff(canvas: Canvas, { list, files, pane }: Review): void {
  const file = list.selected;
  if (!file) return;
  const name = file.oldPath ? `${file.oldPath} → ${file.path}` : file.path;
  const notes = [modeNote(file), `file ${list.index + 1} of ${files.length}`, pane?.position];
  canvas.rule(0, [bold(name), '  ', muted(joined(notes, ' · '))]);
  if (pane?.isEmpty) canvas.line(2, muted(whyEmpty(file)), 2);
  else pane?.draw(canvas.part({ y: 1 }));
}

function countsOf({ added, removed }: Pick<ChangedFile, 'added' | 'removed'>): Line {
  return [good(`+${added}`), ' ', bad(`-${removed}`)];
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
