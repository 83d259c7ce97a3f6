import { stripVTControlCharacters } from 'node:util';
import { type Page, textScreen } from '../ui/dialogs.ts';
import { bind, type KeyTable } from '../ui/keys.ts';
import { bad, bold, heading, type Line, muted, rule, wrap } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';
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
export function watchMerge(ui: Ui, job: MergeJob): Promise<void> {
  const read = (width: number): Page => ({
    header: [
      heading(bold(`Merging ${job.name}`)),
      rule(width, muted(job.cancel.signal.aborted ? 'cancelling…' : job.progress)),
    ],
    text: rowsOf(job.output.toString(), width),
  });
  return ui.open((close) => {
    void job.ended.then(close);
    return textScreen(bind(mergeKeys, { job, close }), read, { follow: true });
  });
}

/** Shows what a check or a hook printed before it failed. Resolves with whether the agent should mend it. */
export function showFailedOutput(ui: Ui, title: string, cause: string, output: string): Promise<boolean | undefined> {
  const read = (width: number): Page => ({
    header: [heading(bold(title)), rule(width, bad(cause))],
    text: rowsOf(output, width),
  });
  return ui.open<boolean>((close) => textScreen(bind(failedMergeKeys, close), read, { follow: true }));
}

/** A progress bar draws over its own line, so only what follows the last return shows. */
function rowsOf(output: string, width: number): Line[] {
  const lines = stripVTControlCharacters(output).trimEnd().split(/\r*\n/);
  return lines.flatMap((line) => wrap(line.slice(line.lastIndexOf('\r') + 1), width));
}
