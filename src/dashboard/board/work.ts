import type { PullRequest, Session } from '../../records/session.ts';
import { bad, good, type Line, muted } from '../ui/text.ts';
import { counted } from './labels.ts';

/** `short` stands under a column's title, and `long` by itself. */
interface Label {
  short?: Line;
  long?: Line;
}

/** More than any row shows. A task can be 200 KB, and each frame measures it. */
const SHOWN_CHARACTERS = 300;

const CHECKS: Record<NonNullable<PullRequest['checks']>, [symbol: string, paint: (line: Line) => Line]> = {
  pending: ['…', muted],
  passed: ['✓', good],
  failed: ['✗', bad],
};

export function taskLabel({ task }: Session): Line {
  return task && startOf(task);
}

/** During a turn the last reply would read as the answer to the new prompt. */
export function replyLabel({ state: { reply, status } }: Session): Line {
  return reply && status !== 'working' && status !== 'waiting' && muted(`» ${startOf(reply)}`);
}

export function checkLabel({ state: { check, merged } }: Session): Label {
  return check && !merged ? { short: outcomeLabel(check), long: outcomeLabel(check, `check ${check}`) } : {};
}

export function outcomeLabel(outcome: 'passed' | 'failed' | undefined, text: string | undefined = outcome): Line {
  return outcome && (outcome === 'passed' ? good : bad)(text);
}

export function behindLabel({ state: { behind, merged }, worktree }: Session): Label {
  if (!behind || merged) return {};
  return { short: String(behind), long: `${counted(behind, 'commit')} behind ${worktree?.base ?? 'its base'}` };
}

export function pullRequestLabel({ state: { pr } }: Session): Label {
  if (!pr) return {};
  const number = /\/(\d+)$/.exec(pr.url)?.[1];
  const name = number ? `#${number} ${pr.state}` : pr.state;
  if (!isOpen(pr)) return { short: muted(name), long: muted(`PR ${name}`) };
  const [symbol, paint] = (pr.checks && CHECKS[pr.checks]) || [];
  return { short: [name, paint?.(` ${symbol}`)], long: [`PR ${name}`, paint && [', ', paint(`checks ${pr.checks}`)]] };
}

export function isOpen(pr: PullRequest | undefined): boolean {
  return pr?.state === 'open' || pr?.state === 'draft';
}

function startOf(text: string): string {
  return text.trimStart().slice(0, SHOWN_CHARACTERS).replace(/\s+/g, ' ').trimEnd();
}
