import { type Session, type Status, STATUS_SYMBOLS } from '../../records/session.ts';
import { accent, attention, bad, bold, good, type Line, muted } from '../ui/text.ts';

/** The dashboard tells more states apart than `status` does, to which no value may be added. */
export type ShownStatus = Status | 'queued' | 'merged';

const SYMBOLS: Record<ShownStatus, string> = { ...STATUS_SYMBOLS, queued: '◌', merged: '✓' };

/** In the order of the header's counts. */
const PAINTS: Record<ShownStatus, (line: Line) => Line> = {
  waiting: (line) => bold(attention(line)),
  paused: (line) => bold(attention(line)),
  failed: bad,
  working: accent,
  starting: muted,
  queued: muted,
  idle: good,
  merged: muted,
  stopped: muted,
};

export const SHOWN_STATUSES = Object.keys(PAINTS) as ShownStatus[];

/** What the row, the header and the filter call a session. One with a blocked host may be idle, and needs the user. */
export function shownStatus({ running, state: { status, inbox, queued, merged } }: Session): ShownStatus {
  if (running && inbox.length > 0 && status !== 'paused') return 'waiting';
  if (queued && status === 'starting') return 'queued';
  return merged && (status === 'idle' || status === 'stopped') ? 'merged' : status;
}

export function statusLabel(status: ShownStatus, text: string = status): Line {
  // A newer release's supervisor may have a status of its own.
  if (!(status in PAINTS)) return text;
  return PAINTS[status](`${SYMBOLS[status]} ${text}`);
}
