import { setTimeout as delay } from 'node:timers/promises';
import type { InputBox } from '../../../agents/status-rules.ts';
import { poll } from '../../../base/poll.ts';
import { HOLDER_REPLY } from '../../../records/holder.ts';
import type { Supervised } from '../../core/feature.ts';
import type { Relay } from '../../terminal/relay.ts';
import { isCommand, splitKeys } from '../interaction/keys.ts';
import { ENTER, OPEN_ENDED } from '../interaction/typist.ts';

/** A paste, a key that sends a sequence, a control key, or a run of text. */
const PIECE = /\x1b\[200~[^]*?(?:\x1b\[201~|$)|\x1b(?:[[O][0-?]*[@-~]|[^\x1b])?|[\0-\x1f\x7f]|[^\0-\x1f\x7f]+/g;
const TEXT = /^(?:\x1b\[200~)?([^\0-\x1f\x7f]+)/;
/** Agents take keys that come in one burst for a paste, in which Enter only breaks the line. */
const GAP_MS = { beforeEnter: 300, betweenKeys: 15 };
const ECHO_LIMIT_MS = 10_000;
/** An agent may show work as it starts its MCP servers. Beyond this, the user must be able to interrupt it. */
const STARTING_WORK_MS = 10_000;

/** Keeps what the user types while no agent is ready for it. Text is Latin-1, so that every byte stays as it is. */
export class HeldKeys {
  text = '';
  private box: InputBox | undefined;
  private release?: () => void;
  private isAwaited = false;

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

  /** Types them once the agent is idle. They were not meant for a dialog, so they wait until the user has answered it. */
  typeWhenReady({ events, state }: Supervised): void {
    if (this.isAwaited) return;
    this.isAwaited = true;
    let timer: NodeJS.Timeout | undefined;
    const onStatus = (status: string): void => {
      clearTimeout(timer);
      if (status === 'working') timer = setTimeout(() => this.letPass(), STARTING_WORK_MS).unref();
      if (status === 'waiting' || status === 'paused') this.letPass();
      if (status !== 'idle') return;
      events.off('status', onStatus);
      void this.type(events);
    };
    events.on('status', onStatus);
    onStatus(state.status);
  }

  /** Types them as a person would, and then any that have come meanwhile. */
  private async type(events: Supervised['events']): Promise<void> {
    const onBox = (box: InputBox | undefined): unknown => (this.box = box);
    events.on('box', onBox);
    this.hold();
    for (let piece = this.next(), line = ''; piece; piece = this.next()) {
      this.text = this.text.slice(piece.length);
      if (piece === '\r' && line) await this.submit(line);
      else this.relay.press(Buffer.from(piece, 'latin1'));
      line = piece === '\r' ? '' : line + (TEXT.exec(piece)?.[1] ?? '');
      await delay(GAP_MS.betweenKeys);
    }
    events.off('box', onBox);
    this.isAwaited = false;
    this.letPass();
  }

  /** An agent that has only just started may find the text and Enter together, or swallow the Enter. */
  private async submit(line: string): Promise<void> {
    await poll(() => this.box === 'filled', ECHO_LIMIT_MS);
    await delay(GAP_MS.beforeEnter);
    // There, Enter may only complete a word or break the line, and another would send it.
    const attempts = OPEN_ENDED.test(line) || isCommand(line) ? 1 : ENTER.attempts;
    for (let attempt = 0; attempt < attempts; attempt++) {
      this.relay.press(Buffer.from('\r'));
      if (await poll(() => this.box !== 'filled', ENTER.takenMs)) return;
    }
  }

  private next(): string | undefined {
    return this.text.match(PIECE)?.[0];
  }
}
