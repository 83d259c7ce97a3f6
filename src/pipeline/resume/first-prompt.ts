import { findAgent } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { normalizePrompt } from '../../base/prompt-text.ts';
import { ownArgs, type Plan } from '../plan.ts';

/** Linux refuses an argument of 128 KiB. */
const MAX_BYTES = 127 * 1024;
const USE_NEW = 'Use `sandmux new --prompt`, which types it.';

/** `run` has no queue, so there the first prompt is an argument. */
export function withFirstPrompt(plan: Plan, prompt: string): Plan {
  const text = normalizePrompt(prompt);
  const args = findAgent(plan.agent)?.interaction.firstPrompt?.(text);
  if (!args)
    throw new UsageError(`sandmux knows no argument that gives ${plan.agent ?? 'this command'} a prompt`, USE_NEW);
  if (Buffer.byteLength(text) > MAX_BYTES) throw new UsageError('the prompt is too long for an argument', USE_NEW);
  if (ownArgs(plan).includes('--')) {
    throw new UsageError(`the arguments of ${plan.agent} have a prompt too, after "--"`, 'Give only one of the two.');
  }
  return { ...plan, argv: [...plan.argv, ...args] };
}
