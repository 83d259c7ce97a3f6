import { setTimeout as delay } from 'node:timers/promises';
import { keyBytes } from '../../../agents/keys.ts';
import type { View } from '../../../agents/status-rules.ts';
import { agentOf } from '../../../agents/table.ts';
import { SandmuxError } from '../../../base/errors.ts';
import type { Supervised } from '../../core/feature.ts';
import type { Delivery } from '../interaction/delivery.ts';
import type { Monitor } from '../interaction/monitor.ts';

/** Two Escapes that are read together count as one key, and Copilot forgets the first after half a second. */
const KEY_GAP_MS = 60;
/** A key that comes just as the turn begins may be lost, and is then pressed again. */
const PRESSES = { attempts: 3, readMs: 3000, takenMs: 10_000 };
const DELIVERY_MS = 30_000;
/** How long a turn must stay ended. An agent may only have looked idle, or may yet change its input box. */
const SETTLED_MS = 400;
const CLEAR_INPUT = '\x03';

/** Answers `interrupt`: presses the agent's own keys until its screen shows that the turn has ended. */
export function serveInterrupts(session: Supervised, monitor: Monitor, delivery: Pick<Delivery, 'busy'>): void {
  const { plan, terminal, events } = session;
  const keys = agentOf(plan)?.entry.interrupt_keys?.flatMap((name) => keyBytes(name) ?? []) ?? [];
  const box = (view: View): string | undefined => monitor.rules?.inputBox?.(view);
  /** A dialog outside a turn is left alone: Escape at a first-run question may end the agent. */
  let inTurn = false;
  let prompts = 0;
  let underWay: Promise<boolean> | undefined;
  events.on('prompted', () => prompts++);
  monitor.on('view', () => {
    if (monitor.activity !== 'waiting') inTurn = monitor.activity === 'working';
  });

  const press = async (hasEnded: () => boolean): Promise<void> => {
    for (const [index, key] of keys.entries()) {
      await terminal?.type(key);
      if (index === keys.length - 1) return;
      // On a busy machine the agent may not have read the key until it prints again.
      const pressedAt = performance.now();
      await monitor.until(() => hasEnded() || (monitor.lastOutputAt ?? 0) > pressedAt + KEY_GAP_MS, PRESSES.readMs);
      if (await monitor.until(hasEnded, KEY_GAP_MS)) return;
    }
  };
  const endTurn = async (): Promise<boolean> => {
    const promptsBefore = prompts;
    // The next queued prompt may begin before this function looks again.
    const hasEnded = (): boolean => !inTurn || prompts > promptsBefore;
    for (let attempt = 0; attempt < PRESSES.attempts && !hasEnded(); attempt++) {
      await press(hasEnded);
      if (await monitor.until(hasEnded, PRESSES.takenMs)) await delay(SETTLED_MS);
    }
    return hasEnded();
  };
  /** The prompt of a turn that had no answer yet comes back into the input box, where it would hold up the queue. */
  const clearRestoredPrompt = async (began: number): Promise<void> => {
    if (box(await monitor.look()) !== 'filled' || delivery.busy || inTurn || monitor.lastKeyAt > began) return;
    await terminal?.type(CLEAR_INPUT);
    await monitor.until((view) => box(view) === 'empty', PRESSES.takenMs);
  };
  const interrupt = async (): Promise<boolean> => {
    const inWindow = `Go to its window with \`sandmux attach ${session.name}\`, or stop it.`;
    if (session.state.status === 'paused') {
      throw new SandmuxError(`${session.name} is paused, so it takes no key`, 'Let it continue first, or stop it.');
    }
    await monitor.until(() => !delivery.busy, DELIVERY_MS);
    if (!inTurn) {
      // A session also counts as working while `--until-check` checks its last turn.
      const isChecking = session.state.status === 'working' && session.plan.untilCheck !== undefined;
      return isChecking && events.emit('interrupting');
    }
    if (keys.length === 0) throw new SandmuxError(`sandmux knows no key that interrupts ${session.name}`, inWindow);
    const [began, hadDraft] = [performance.now(), monitor.lineLength > 0];
    events.emit('interrupting');
    if (!(await endTurn())) throw new SandmuxError(`${session.name} goes on with its turn despite the key`, inWindow);
    if (!hadDraft) await clearRestoredPrompt(began);
    return true;
  };
  session.handle('interrupt', () => (underWay ??= interrupt().finally(() => (underWay = undefined))));
}
