import { stripVTControlCharacters } from 'node:util';
import {
  accent,
  bind,
  bold,
  joined,
  muted,
  Pager,
  movementKeys,
  wrap,
  type KeyTable,
  type Ui,
  type View,
} from '../ui/index.ts';
import type { MergeJob } from './merges.ts';

export const mergeKeys: KeyTable<{ job: MergeJob; close(): void }> = {
  title: 'A running merge',
  bindings: [
    { keys: ['x', 'C-c'], help: 'cancel the merge', hint: 'cancel', run: ({ job }) => job.cancel.abort() },
    {
      keys: ['Escape', 'q'],
      help: 'back to the sessions; the merge goes on',
      hint: 'leave it running',
      pinned: true,
      run: (it) => it.close(),
    },
  ],
};

/** Shows a merge and its check's output, until it ends or the user leaves. */
export async function watchMerge(ui: Ui, job: MergeJob): Promise<void> {
  const pager = new Pager();
  let lastTop = 0;
  const close = (): void => ui.close(view);
  const view: View = {
    keys: () => [...bind(mergeKeys, { job, close }), ...bind(movementKeys, pager)],
    draw(canvas) {
      canvas.line(0, [' ', joined([bold(accent('sandmux')), bold(`Merging ${job.name}`)], '  ')]);
      canvas.rule(1, muted(job.cancel.signal.aborted ? 'cancelling…' : job.progress));
      const body = canvas.part({ x: 1, y: 2, width: canvas.width - 2 });
      const rows = linesOf(job.output).flatMap((line) => wrap(line, body.width));
      // It follows the output, unless the user has scrolled up.
      if (pager.top >= lastTop) pager.move(Infinity);
      pager.draw(body, rows);
      lastTop = rows.length - pager.pageRows;
    },
    onMouse: (mouse) => pager.onMouse(mouse),
  };
  void job.ended.then(close);
  await ui.open(view);
}

/** A progress bar draws over its own line, so only what follows the last return shows. */
function linesOf(output: Buffer): string[] {
  const lines = stripVTControlCharacters(output.toString()).trimEnd().split(/\r*\n/);
  return lines.map((line) => line.slice(line.lastIndexOf('\r') + 1));
}
