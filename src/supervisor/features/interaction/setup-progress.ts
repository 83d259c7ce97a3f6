import { printable } from '../../../base/text.ts';
import { maskSecrets } from '../../../home/mask.ts';
import type { Supervised } from '../../core/feature.ts';
import type { Monitor } from './monitor.ts';
import { throttle } from './throttle.ts';

const PROGRESS_MS = 1000;
const MAX_LENGTH = 160;

/** Keeps the last line that `setup` has printed in the record, for as long as it runs. */
export function followSetup(session: Supervised, monitor: Monitor): void {
  if (!monitor.inSetup) return;
  const report = (): void => {
    if (!monitor.inSetup) return;
    const { columns } = monitor.screen.size;
    const rows = maskSecrets(monitor.screen.view().rows, session.plan);
    // A spinner says nothing, and the last row of a line that has wrapped says little.
    const end = rows.findLastIndex((row) => /[\p{L}\d]/u.test(row)) + 1;
    const start = rows.findLastIndex((row, y) => y < end - 1 && row.length < columns - 1) + 1;
    const wrapped = rows.slice(start, end).map((row) => row.padEnd(columns));
    const line = printable(wrapped.join(''))
      .replace(/^sandmux: setup:/, '')
      .trim();
    const progress = `setup: ${line}`.slice(0, MAX_LENGTH);
    if (line && progress !== session.state.progress) session.update({ progress });
  };
  const reportSoon = throttle(report, PROGRESS_MS);
  session.events.once('started', () => monitor.inSetup && session.update({ inSetup: true }));
  monitor.on('view', () => monitor.inSetup && reportSoon());
  monitor.once('setupDone', () => session.update({ inSetup: undefined, progress: undefined }));
}
