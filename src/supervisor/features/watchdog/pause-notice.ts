import { describeError } from '../../../base/errors.ts';
import { defaultRaise, type Limits, type Readings, WATCHED, type WatchedLimit } from '../../../limits/limits.ts';
import type { Supervised } from '../../core/feature.ts';
import { showBanner } from './banner.ts';

export interface Pause {
  reached: WatchedLimit[];
  limits: Limits;
  readings: Readings;
}

const ITEM_ID = 'limit';
/** Keys that were meant for the agent are still arriving when it is paused. */
const TYPING_PAUSE_MS = 400;
/** The kitty keyboard protocol, which agents switch on, may spell a letter or Ctrl-C as a sequence. */
const KEYS: [RegExp, string][] = [
  [/^(c|\x1b\[99(;1)?u)$/i, 'c'],
  [/^(x|\x1b\[120(;1)?u)$/i, 'x'],
];
const INTERRUPT = /^(\x03|\x1b\[99;5u|\x1b\[27;5;99~)$/;

export function describePause({ reached, limits, readings }: Pause): string {
  const describe = (name: WatchedLimit): string => {
    const { setting, format, reached: done } = WATCHED[name];
    const limit = `${setting} limit of ${format(limits[name] ?? 0)} reached`;
    return name === 'timeoutSeconds' ? limit : `${limit}: ${done(format(readings[name] ?? 0))}`;
  };
  return reached.map(describe).join('; ');
}

/** Says why the session is paused, in its window and in the inbox. The returned function takes both back. */
export function announcePause(
  session: Supervised,
  pause: Pause,
  actions: { resume(): Promise<void>; stop(): void },
): () => void {
  const raises = pause.reached.map((name) => {
    const { setting, format } = WATCHED[name];
    return `${setting} ${format(defaultRaise(name, pause.limits, pause.readings))}`;
  });
  const choices = [
    { key: 'c', label: `continue with ${raises.join(', ')}` },
    { key: 'x', label: 'stop' },
  ];
  const answer = async (key: string): Promise<void> => (key === 'c' ? actions.resume() : actions.stop());
  const detail = describePause(pause);
  const context = ['Its processes are stopped, not ended, and no file was touched.'];
  session.ask({ id: ITEM_ID, kind: 'limit', detail, context, choices }, answer);
  const keys = choices.map(({ key, label }) => `${key} to ${label}`).join(', or ');
  const hideBanner = showBanner(session, [`paused: ${detail}`, `press ${keys}`]);
  const releaseKeys = session.terminal?.captureKeys(
    singleKeys((key) => answer(key).catch((error: unknown) => session.say(describeError(error)))),
  );
  return () => {
    hideBanner();
    releaseKeys?.();
    session.withdraw(ITEM_ID);
  };
}

/** Passes on an answer only if it is pressed on its own, and not as a letter of a word that is being typed. */
function singleKeys(onAnswer: (key: string) => void): (data: Buffer) => void {
  let lastOtherKey = -Infinity;
  return (data) => {
    const text = data.toString();
    if (INTERRUPT.test(text)) return onAnswer('x');
    const key = KEYS.find(([pattern]) => pattern.test(text))?.[1];
    if (key && performance.now() - lastOtherKey > TYPING_PAUSE_MS) onAnswer(key);
    else if (!text.startsWith('\x1b')) lastOtherKey = performance.now();
  };
}
