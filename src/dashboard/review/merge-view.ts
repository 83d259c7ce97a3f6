import { stripVTControlCharacters } from 'node:util';
import {
  accent,
  bad,
  bind,
  bold,
  joined,
  muted,
  Pager,
  movementKeys,
  wrap,
  type Key,
  type KeyTable,
  type Line,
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

export const failedMergeKeys: KeyTable<(mend: boolean) => void> = {
  title: 'A failed check or hook',
  bindings: [
    { keys: ['m'], help: 'have the agent mend it', hint: 'have the agent mend it', run: (close) => close(true) },
    { keys: ['Enter', 'Escape', 'q'], help: 'leave it', hint: 'leave it', pinned: true, run: (close) => close(false) },
  ],
};

/** Shows a merge and its check's output, until it ends or the user leaves. */
export async function watchMerge(ui: Ui, job: MergeJob): Promise<void> {
  const close = (): void => ui.close(view);
  const view = outputView(
    `Merging ${job.name}`,
    () => bind(mergeKeys, { job, close }),
    () => ({
      heading: muted(job.cancel.signal.aborted ? 'cancelling…' : job.progress),
      output: job.output.toString(),
    }),
  );
  void job.ended.then(close);
  await ui.open(view);
}

/** Shows what a check or a hook printed before it failed. Resolves with whether the agent should mend it. */
export async function showFailedOutput(ui: Ui, title: string, cause: string, output: string): Promise<boolean> {
  let mend = false;
  const close = (answer: boolean): void => {
    mend = answer;
    ui.close(view);
  };
  const view = outputView(
    title,
    () => bind(failedMergeKeys, close),
    () => ({ heading: bad(cause), output }),
  );
  await ui.open(view);
  return mend;
}

/** It shows the end of the output and follows it, unless the user has scrolled up. */
function outputView(title: string, keys: () => Key[], read: () => { heading: Line; output: string }): View {
  const pager = new Pager();
  let lastTop = 0;
  return {
    keys: () => [...keys(), ...bind(movementKeys, pager)],
    draw(canvas) {
      const { heading, output } = read();
      canvas.line(0, [' ', joined([bold(accent('sandmux')), bold(title)], '  ')]);
      canvas.rule(1, heading);
      const body = canvas.part({ x: 1, y: 2, width: canvas.width - 2 });
      const rows = linesOf(output).flatMap((line) => wrap(line, body.width));
      if (pager.top >= lastTop) pager.move(Infinity);
      pager.draw(body, rows);
      lastTop = rows.length - pager.pageRows;
    },
    onMouse: (mouse) => pager.onMouse(mouse),
  };
}

/** A progress bar draws over its own line, so only what follows the last return shows. */
function linesOf(output: string): string[] {
  const lines = stripVTControlCharacters(output).trimEnd().split(/\r*\n/);
  return lines.map((line) => line.slice(line.lastIndexOf('\r') + 1));
}
