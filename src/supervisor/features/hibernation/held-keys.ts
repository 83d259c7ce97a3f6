import { setTimeout as delay } from 'node:timers/promises';
import type { InputBox } from '../../../agents/status-rules.ts';
import { poll } from '../../../base/poll.ts';
import { HOLDER_REPLY } from '../../../records/holder.ts';
import type { Supervised } from '../../core/feature.ts';
import type { Relay } from '../../terminal/relay.ts';
import { splitKeys } from '../interaction/keys.ts';

/** A paste, a key that sends a sequence, a control key, or a run of text. */
const PIECE = /\x1b\[200~[^]*?(?:\x1b\[201~|$)|\x1b(?:[[O][0-?]*[@-~]|[^\x1b])?|[\0-\x1f\x7f]|[^\0-\x1f\x7f]+/g;
/** Agents take keys that come in one burst for a paste, in which Enter only breaks the line. */
const GAP_MS = { aroundEnter: 300, other: 15 };
/** An agent that has only just started may be slow to read, and would then find the text and Enter together. */
const ECHO_LIMIT_MS = 10_000;

/** Keeps what the user types while no agent is ready for it. Text is Latin-1, so that every byte stays as it is. */
export class HeldKeys {
  text = '';
  private release?: () => void;

  constructor(private readonly relay: Relay) {}

  add(typed: string): void {
    this.text += splitKeys(typed).keys;
  }

  /** The terminal's answers still pass, since a starting agent waits for them. */
  hold(): void {
    this.release ??= this.relay.captureKeys((data) => {
      const { keys, others } = splitKeys(data.toString('latin1').replaceAll(HOLDER_REPLY, ''));
      this.text += keys;
      if (others) void this.relay.type(Buffer.from(others, 'latin1'));
    });
  }

  /** Lets new keys through. Those that are held stay so. */
  letPass(): void {
    this.release?.();
    this.release = undefined;
  }

  /** Types them as a person would, and then any that have come meanwhile. */
  async type(events: Supervised['events']): Promise<void> {
    let box: InputBox | undefined;
    let hasText = false;
    const onBox = (now: InputBox | undefined): unknown => (box = now);
    events.on('box', onBox);
    this.hold();
    for (let piece = this.next(); piece; piece = this.next()) {
      if (piece === '\r' && hasText) {
        await poll(() => box === 'filled', ECHO_LIMIT_MS);
        await delay(GAP_MS.aroundEnter);
      }
      this.text = this.text.slice(piece.length);
      this.relay.press(Buffer.from(piece, 'latin1'));
      hasText = piece !== '\r' && (hasText || /^(\x1b\[200~|[^\0-\x1f\x7f])/.test(piece));
      await delay(piece === '\r' ? GAP_MS.aroundEnter : GAP_MS.other);
    }
    events.off('box', onBox);
    this.letPass();
  }

  private next(): string | undefined {
    return this.text.match(PIECE)?.[0];
  }
}
