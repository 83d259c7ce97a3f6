import { setTimeout as delay } from 'node:timers/promises';
import { HOLDER_REPLY } from '../../../records/holder.ts';
import type { Relay } from '../../terminal/relay.ts';
import { splitKeys } from '../interaction/keys.ts';

/** A paste, a key that sends a sequence, a control key, or a run of text. */
const PIECE = /\x1b\[200~[^]*?(?:\x1b\[201~|$)|\x1b(?:[[O][0-?]*[@-~]|[^\x1b])?|[\0-\x1f\x7f]|[^\0-\x1f\x7f]+/g;
/** Agents take keys that come in one burst for a paste, in which Enter only breaks the line. */
const GAP_MS = { aroundEnter: 300, other: 15 };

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
  async type(): Promise<void> {
    this.hold();
    for (let piece = this.next(); piece;) {
      this.text = this.text.slice(piece.length);
      this.relay.press(Buffer.from(piece, 'latin1'));
      await delay(GAP_MS.other);
      if (piece === '\r' || this.next() === '\r') await delay(GAP_MS.aroundEnter);
      piece = this.next();
    }
    this.letPass();
  }

  private next(): string | undefined {
    return this.text.match(PIECE)?.[0];
  }
}
