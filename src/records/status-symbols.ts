import type { Status } from './session.ts';

/** Each status has a symbol of its own, so colour is never needed to tell them apart. */
export const STATUS_SYMBOLS: Record<Status, string> = {
  starting: '…',
  working: '●',
  waiting: '?',
  idle: '○',
  paused: '‖',
  stopped: '■',
  failed: '✗',
};
