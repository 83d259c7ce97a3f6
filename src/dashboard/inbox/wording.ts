import type { InboxItem } from '../../records/session.ts';
import { bold, clip, type Line, plainText } from '../ui/text.ts';

export type Choice = InboxItem['choices'][number];

const HINT_WIDTH = 12;
const OPTION_MARK = /^\s*(?:[❯›●>] +)?(?:([1-9])\. +)?/;

/** What stands above the answers. An agent's dialog holds its question already. */
export function bodyOf({ kind, detail, context = [], choices }: InboxItem): Line[] {
  if (context.length === 0) return [bold(detail)];
  if (kind === 'error') return [bold(context[0]), ...context.slice(1)];
  return kind === 'question' ? withoutChoices(context, choices) : [bold(detail), '', ...context];
}

/** An agent's choices often start alike, so theirs show that they go on. */
export function hintFor({ kind }: InboxItem, { label }: Choice): string {
  return kind === 'question' ? plainText(clip(label, HINT_WIDTH)) : label.replace(/:? .*/, '');
}

/** What an answer that was taken has brought about. */
export function outcomeOf(name: string, { kind, detail }: InboxItem, { key, label }: Choice): string {
  const host = /^blocked (.*)/.exec(detail)?.[1];
  if (kind === 'network' && !host) return key === 'a' ? `${name} may now make that request.` : 'Dismissed.';
  const set = /@\w+/.exec(label)?.[0];
  const outcomes: Record<InboxItem['kind'], Record<string, string>> = {
    question: {},
    error: { c: `${name} tries the turn again.`, s: `${name} skips the failed turn.`, d: 'Dismissed.' },
    network: {
      a: `${name} may now reach ${host}.`,
      s: `${name} may now reach ${host}, which is saved to its profile.`,
      A: `${name} may now reach ${set}.`,
      S: `${name} may now reach ${set}, which is saved to its profile.`,
      d: `${name} is denied ${host}.`,
    },
    limit: {
      c: `${name} ${label.replace(/^continue/, 'goes on').replace(/^extend/, 'has its timeout extended')}.`,
      d: `Dismissed the warning for ${name}.`,
      x: `Stopped ${name}.`,
    },
  };
  return outcomes[kind]?.[key] ?? `Answered ${name}: ${label}`;
}

/** A row that says more than its choice's label, such as an explanation, stays. */
function withoutChoices(rows: string[], choices: Choice[]): string[] {
  const first = rows.findLastIndex(
    (row) => OPTION_MARK.exec(row)?.[1] === '1' || row.replace(OPTION_MARK, '') === choices[0]?.label,
  );
  const isRepeated = (row: string): boolean =>
    choices.some(({ label }) => label.includes(row.replace(OPTION_MARK, '').trim()));
  return rows.filter((row, index) => first < 0 || index < first || !isRepeated(row));
}
