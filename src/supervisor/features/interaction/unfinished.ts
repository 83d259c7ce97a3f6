import type { Supervised } from '../../core/feature.ts';
import { HANDS_OFF_MS } from './delivery.ts';
import type { Monitor } from './monitor.ts';
import type { PromptQueue } from './prompt-queue.ts';

/** Keeps the session from hibernating while its screen or its queue holds something that a resumed agent would lack. */
export function guardUnfinished({ events }: Supervised, monitor: Monitor, queue: PromptQueue): void {
  const { rules, screen } = monitor;
  let firstMode: string | undefined;
  events.once('status', () => (firstMode = rules?.mode?.(screen.view())));
  const reason = (): string | undefined => {
    const view = screen.view();
    const box = rules?.inputBox?.(view);
    if (box === 'filled' || performance.now() - monitor.lastKeyAt < HANDS_OFF_MS) {
      return 'there is unsent text in its input';
    }
    if (queue.length > 0) return 'a prompt is queued';
    if (!box || !monitor.steady) return 'its input box is not on the screen';
    if (rules?.goesOnByItself?.(view)) return "it waits for a provider's limit to end";
    if (rules?.mode?.(view) !== firstMode) return 'it would wake in another permission mode';
    return rules?.unsaved?.(view);
  };
  events.on('hibernating', (reasons) => reasons.push(...[reason() ?? []].flat()));
}
