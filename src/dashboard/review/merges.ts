import type { MergeResult } from '../../sessions/review/merge.ts';
import { keyTo } from '../board/labels.ts';
import type { Notice } from '../board/summary.ts';
import { confirm } from '../ui/dialogs.ts';
import { attention, bad, muted } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';

/** A merge that runs behind the dashboard's screens, or has ended with something that the user has not seen yet. */
export interface MergeJob {
  name: string;
  /** The step that it is at. */
  progress: string;
  /** The end of what its check has printed. */
  output: Buffer;
  cancel: AbortController;
  /** Set when it has ended. */
  ending?: { result: MergeResult; removed: string[]; remarks: string[] } | { error: unknown };
  ended: Promise<void>;
}

/** The dashboard's merges, by the session's id. */
export class Merges extends Map<string, MergeJob> {
  notices(): Notice[] {
    return [...this.values()].map(({ name, progress, ending }) => ({
      text: ending ? describeEnding(name, ending) : muted(`● ${progress}`),
      action: keyTo('D', `on ${name} shows it`),
    }));
  }

  /** A merge runs in the dashboard's process, so it cannot go on without it. */
  async mayQuit(ui: Ui): Promise<boolean> {
    const running = [...this.values()].filter(({ ending }) => !ending);
    if (running.length === 0) return true;
    const lines = [`Quitting cancels the merge of ${running.map(({ name }) => name).join(', ')}. No work is lost.`];
    if (!(await confirm(ui, { title: 'Quit during a merge?', lines, yes: 'quit' }))) return false;
    for (const { cancel } of running) cancel.abort();
    await Promise.all(running.map(({ ended }) => ended));
    return true;
  }
}

function describeEnding(name: string, ending: NonNullable<MergeJob['ending']>): Notice['text'] {
  const hasLanded = 'result' in ending && ['merged', 'up-to-date'].includes(ending.result.outcome);
  return hasLanded ? attention(`! ${name} was merged, with remarks`) : bad(`✗ ${name} was not merged`);
}
