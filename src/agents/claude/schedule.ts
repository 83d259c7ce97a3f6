import { parseJson } from '../../base/stored.ts';
import { at } from '../../usage/tokens.ts';
import type { Schedule } from '../conversations.ts';

/** A wake-up is at most an hour ahead, and a loop that does not set the next one may still get one from Claude. */
const WAKE_UP_MS = 2 * 3600 * 1000;
/** A job that falls due in a turn runs after it. */
const LATENESS_MS = 3600 * 1000;

/** `/loop` and reminders are calls of these tools. */
export const schedule: Schedule = {
  projectFile: { path: '.claude/scheduled_tasks.json', isPending: (text) => /"cron"\s*:/.test(text) },
  lines: /"(CronCreate|CronDelete|ScheduleWakeup|humanSchedule)"/,
  isPending(lines, now) {
    /** Until when each may run. */
    const jobs = new Map<unknown, number>();
    let wakesUntil = 0;
    for (const line of lines.map(parseJson)) {
      const job = (name: string): unknown => at(line, 'toolUseResult', name);
      const onceAt = job('recurring') === false && Number(job('nextFireAt'));
      if (job('humanSchedule')) jobs.set(job('id'), onceAt ? onceAt + LATENESS_MS : Infinity);
      const content = at(line, 'message', 'content');
      for (const block of Array.isArray(content) ? (content as unknown[]) : []) {
        if (at(block, 'name') === 'CronDelete') jobs.delete(at(block, 'input', 'id'));
        if (at(block, 'name') !== 'ScheduleWakeup') continue;
        const calledAt = Date.parse(String(at(line, 'timestamp'))) || now;
        wakesUntil = at(block, 'input', 'stop') === true ? 0 : calledAt + WAKE_UP_MS;
      }
    }
    return Math.max(wakesUntil, ...jobs.values()) > now;
  },
};
