import { describeError } from '../../../base/errors.ts';
import { addRow, addToLog, type UsageRow } from '../../../usage/log.ts';
import { costOf, Prices } from '../../../usage/prices.ts';
import { NOTHING_SPENT, type Spent, sumOf } from '../../../usage/spent.ts';
import { type RequestUsage, TOKEN_KINDS, totalTokens, UNKNOWN_MODEL } from '../../../usage/tokens.ts';
import type { Supervised } from '../../core/feature.ts';

interface Source {
  host?: string;
  equivalent: boolean;
  /** What has been counted of the same request before. */
  counted?: RequestUsage;
}

/** Further models are counted under one name, since a transcript can name any number. */
const MAX_MODELS = 50;

/** Adds up what the session uses, prices it, and keeps it in the session's state and in the usage log. */
export class Tally {
  private unsaved: UsageRow[] = [];
  private readonly models = new Set<string>();
  private readonly prices = new Prices();
  private readonly pending = new Set<Promise<void>>();

  constructor(private readonly session: Supervised) {
    session.events.on('renamed', () => session.state.spent && this.save());
  }

  /** The tokens count at once, and their cost as soon as the price is known. */
  count(usage: RequestUsage, { host, equivalent, counted }: Source): void {
    const tokens = { ...NOTHING_SPENT, ...(equivalent && { equivalent }) };
    for (const kind of TOKEN_KINDS) tokens[kind] = Math.max(0, usage[kind] - (counted?.[kind] ?? 0));
    if (totalTokens(tokens) === 0) return;
    if (this.models.size < MAX_MODELS) this.models.add(usage.model);
    const model = this.models.has(usage.model) ? usage.model : UNKNOWN_MODEL;
    this.add(model, tokens);
    const priced = this.prices.find({ model, host, serviceTier: usage.serviceTier }).then((prices) => {
      if (!prices) return this.noteUnknownPrice(model);
      this.add(model, { costUsd: Math.max(0, costOf(usage, prices) - (counted ? costOf(counted, prices) : 0)) });
    });
    this.waitFor(priced);
  }

  /** Notes that there was use which could not be counted. */
  noteGap(): void {
    this.add(UNKNOWN_MODEL, { incomplete: true });
    this.waitFor(Promise.resolve());
  }

  /** The state says `counting` until that work is done, and then all is saved. */
  waitFor(work: Promise<void>): void {
    if (this.pending.size === 0) this.session.update({ counting: true });
    const done = work.finally(() => {
      this.pending.delete(done);
      if (this.pending.size > 0) return;
      if (this.unsaved.length > 0) this.save();
      this.session.update({ counting: undefined });
    });
    this.pending.add(done);
  }

  async settle(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
    if (this.unsaved.length > 0) this.save();
  }

  private noteUnknownPrice(model: string): void {
    this.add(model, { unpriced: true });
    if (this.session.plan.limits.maxCostUsd === null) return;
    this.session.warn(
      `max_cost is not enforced for the model ${model}, whose price is unknown. Only max_tokens limits it.`,
    );
  }

  private add(model: string, part: Partial<Spent>): void {
    const { session } = this;
    addRow(this.unsaved, { ...sumOf([part]), model, at: new Date().toISOString() });
    const sinceStart = (session.carried.spent = sumOf([session.carried.spent ?? {}, part]));
    session.update({ spent: sumOf([session.state.spent ?? {}, part]) });
    session.events.emit('spent', sinceStart);
  }

  /** What cannot be saved now is saved with the next request. */
  private save(): void {
    const { env, plan, name } = this.session;
    try {
      addToLog(env, { id: plan.id, name, project: plan.project.root }, this.unsaved);
      this.unsaved = [];
    } catch (error) {
      this.session.warn(`The session's usage could not be saved: ${describeError(error)}`);
    }
  }
}
