import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { boolean, object } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { filesDir } from '../../records/paths.ts';
import { PromptQueue } from '../../supervisor/features/interaction/prompt-queue.ts';
import type { Signature } from '../operation.ts';
import type { Contact } from './contact.ts';

export interface KeyedPrompt {
  /** The site takes a prompt with this key only once. */
  key: string;
  text: string;
}

export const SEND: Signature<KeyedPrompt, { queued: boolean }> = {
  name: 'send',
  result: object({ queued: boolean() }),
};

/** A remote session's local queue of prompts. Each stays in it until the site has confirmed that it has it. */
export class Outbox {
  private readonly queue: PromptQueue;
  private lastInLine: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly id: string,
    private readonly contact: Contact,
    env: Env,
  ) {
    this.queue = new PromptQueue(filesDir(env, id));
  }

  get isEmpty(): boolean {
    return this.queue.length === 0;
  }

  /** Sends all, in order. Resolves with whether the last has to wait for its turn there. */
  deliver(): Promise<{ queued: boolean }> {
    const result = this.lastInLine.then(() => this.sendAll());
    this.lastInLine = result.catch(() => undefined);
    return result;
  }

  private async sendAll(): Promise<{ queued: boolean }> {
    let last = { queued: true };
    for (let prompt = this.queue.first(); prompt; prompt = this.queue.first()) {
      const { file, text } = prompt;
      if (text === undefined) {
        this.queue.setAside(prompt);
        continue;
      }
      // A number is used again once the queue has been empty.
      const key = `${basename(file, '.json')}-${statSync(file, { bigint: true }).mtimeNs}`;
      last = await this.contact.call(this.id, SEND, { key, text });
      this.queue.remove(prompt);
    }
    return last;
  }
}
