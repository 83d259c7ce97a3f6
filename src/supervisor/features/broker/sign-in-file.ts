import type { Env } from '../../../base/env.ts';
import type { Folder } from '../../../base/folder.ts';
import { isWhole } from '../../../credentials/files.ts';
import { holdsPlaceholder } from '../../../credentials/placeholders.ts';
import { readSignIn } from '../../../credentials/sets.ts';
import { isSamePath, mapTokens, type Token, type TokenFile, tokensOf } from '../../../credentials/token-file.ts';
import { holdsWithheld } from '../../../credentials/withheld.ts';
import { saveRefresh, withSignInLock } from '../../../home/shared-file.ts';
import { providerAt, type SignInPlan } from '../../../network/broker/grants.ts';

export interface Surroundings {
  env: Env;
  /** The session's RAM home. */
  ram: Folder;
  /** Gives the placeholder for a secret, and has that secret taken out of answers from now on. */
  conceal(secret: string): string;
  warn(error: unknown): void;
}

/**
 * One of an agent's credential files. The real one is here or in the saved set, and the sandbox has a copy with
 * placeholders. A placeholder stands for a place in the file, so it goes on working when any session has refreshed.
 */
export class SignInFile {
  /** When the tokens were last refreshed, by any session. */
  refreshedAt = 0;
  /** Settles when the changes that have been asked for so far are done. */
  settled: Promise<unknown> = Promise.resolve();
  private text: string;
  /** The file as it last was in the set, and as it was last given to the sandbox. */
  private saved?: string;
  private shown?: string;
  private readonly places = new Map<string, string[]>();

  constructor(
    readonly plan: SignInPlan,
    private readonly around: Surroundings,
  ) {
    this.text = plan.text ?? '';
    this.takeFromSet();
    if (this.text) this.show();
  }

  /** The real file, with whatever another session has saved since. */
  get current(): TokenFile {
    this.catchUp();
    return { name: this.plan.path, text: this.text };
  }

  /** Whether the agent has signed in or out, or refreshed, in a way that no start from this plan would repeat. */
  get isOnlyInRam(): boolean {
    const { text } = this.current;
    const { shared, path } = this.plan;
    if (!this.around.ram.stat(path)) return text !== '';
    // The laptop has it.
    if (holdsWithheld(text)) return false;
    if (shared && readSignIn(shared.store)?.id !== shared.id) return true;
    return text !== (this.saved ?? this.plan.text ?? '');
  }

  tokenFor(placeholder: string): Token | undefined {
    const place = this.places.get(placeholder);
    return place && tokensOf(this.current).find(({ path }) => isSamePath(path, place));
  }

  /** Leaves a token as it is where sandmux does not know its provider's hosts. */
  placeholderOf({ value, path }: Token): string {
    if (holdsPlaceholder(value) || !providerAt(this.plan, path)) return value;
    const placeholder = this.around.conceal(value);
    this.places.set(placeholder, path);
    return placeholder;
  }

  /** Passes on what another session has saved, unless the agent has signed out here. */
  catchUp(): void {
    if (this.takeFromSet() && this.around.ram.stat(this.plan.path)) this.show();
  }

  /** Does the work while no session changes this sign-in. */
  alone<T>(work: () => T | Promise<T>): Promise<T> {
    const { shared } = this.plan;
    const done = this.settled.then(() => (shared ? withSignInLock(shared.store, this.around.env, work) : work()));
    this.settled = done.catch(() => undefined);
    return done;
  }

  /** Only within `alone`. If the set cannot be written, this session still has the new tokens. */
  replace(text: string, refreshedAt = this.refreshedAt): void {
    [this.text, this.refreshedAt] = [text, refreshedAt];
    for (const token of tokensOf({ name: this.plan.path, text })) this.placeholderOf(token);
    try {
      if (this.plan.shared && saveRefresh(this.plan.shared, { text, at: Date.now() }, this.around.env))
        this.saved = text;
    } catch (error) {
      this.around.warn(error);
    }
  }

  /**
   * Takes over what the agent has written, such as a new sign-in. `issued` gives the real value of a placeholder from
   * such a sign-in. A placeholder that was moved to another place could come back real, so such a file is ignored.
   */
  adopt(issued: (token: Token) => string | undefined): Promise<void> {
    const written = this.around.ram.read(this.plan.path)?.toString();
    if (written === this.shown || !isWhole(written, this.text || written)) return Promise.resolve();
    this.shown = written;
    return this.alone(() => {
      const before = mapTokens(this.current, ({ value }) => value);
      const text = mapTokens({ name: this.plan.path, text: written }, (token) => {
        const own = this.tokenFor(token.value);
        return (own && isSamePath(own.path, token.path) ? own.value : issued(token)) ?? token.value;
      });
      if (!holdsPlaceholder(text) && text !== before) this.replace(text);
    });
  }

  /** Whether the set has changed. After a `logout` or a new `login` this session keeps what it had. */
  private takeFromSet(): boolean {
    const { shared } = this.plan;
    const stored = shared && readSignIn(shared.store);
    const text = stored && stored.id === shared?.id ? stored.files[this.plan.path] : undefined;
    if (text === undefined || text === this.saved) return false;
    [this.text, this.saved, this.refreshedAt] = [text, text, stored?.refreshedAt?.[this.plan.path] ?? 0];
    return true;
  }

  private show(): void {
    this.shown = mapTokens({ name: this.plan.path, text: this.text }, (token) => this.placeholderOf(token));
    this.around.ram.write(this.plan.path, this.shown);
  }
}
