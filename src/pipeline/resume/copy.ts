import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversations } from '../../agents/conversations.ts';
import { hasOption } from '../../agents/options.ts';
import type { Copying, TranscriptFormat } from '../../agents/replies/format.ts';
import { TRANSCRIPT_FORMATS } from '../../agents/replies/formats.ts';
import { agentOf } from '../../agents/table.ts';
import type { History } from '../../agents/transcripts.ts';
import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError, UsageError } from '../../base/errors.ts';
import { Folder } from '../../base/folder.ts';
import { realPath, shortenHome, userHome } from '../../base/paths.ts';
import { type ConversationPlan, isConversationId } from '../conversation.ts';
import { type Context, ownArgs, type Plan } from '../plan.ts';
import { formatNameOf, historyAt, historyPlace, hostHistoryDir } from './history.ts';

interface Copier {
  conversations: Conversations;
  format: TranscriptFormat;
  copying: Copying;
}

/** Decides on the copy of a conversation that a launch goes on with. `history` is as it will be once that is made. */
export function planCopy(plan: Plan, context: Context): { conversation: ConversationPlan; history: History } {
  const copier = copierOf(plan);
  const conversation = context.previous?.conversation ?? adopted(plan, copier, context);
  const names = copier.copying.path({ id: conversation.id ?? '', dir: plan.dir }).split('/');
  const list = (path: string): string[] => {
    const depth = path === '.' ? 0 : path.split('/').length;
    return names.slice(depth, depth + 1);
  };
  return { conversation, history: { list } };
}

/** Makes the plan's copy, unless an earlier start has. The original is only read. */
export function makeCopy(plan: Plan, env: Env): void {
  const { id, copyOf } = plan.conversation ?? {};
  if (!id || !copyOf) return;
  const { conversations, format, copying } = copierOf(plan);
  const place = historyPlace(plan, conversations, env);
  if (format.find(id, historyAt(place))) return;
  try {
    const history = historyAt(copyOf);
    const path = format.find(copyOf.id, history);
    if (!path) throw new Error('it is gone');
    const text = copying.text(history, path, { id, dir: plan.dir });
    mkdirSync(place.root, { recursive: true, mode: 0o700 });
    new Folder(realPath(place.root)).write(join(place.below, copying.path({ id, dir: plan.dir })), text);
  } catch (error) {
    throw new SandmuxError(`the conversation ${copyOf.id} could not be copied: ${describeError(error)}`);
  }
}

function adopted(plan: Plan, { conversations, format }: Copier, { request, env, purpose }: Context): ConversationPlan {
  const id = request.adopt?.trim().toLowerCase();
  if (purpose === 'inline') throw new UsageError('`run` cannot adopt a conversation', 'Use `sandmux new --adopt`.');
  if (!isConversationId(id)) {
    throw new UsageError(
      `${JSON.stringify(request.adopt)} is not the id of a conversation`,
      'Give the whole id, which the agent prints when it exits and shows under /status.',
    );
  }
  const { otherUses, picks } = conversations;
  if (hasOption(ownArgs(plan), [...otherUses, ...picks.flags, ...picks.withValue])) {
    throw new UsageError(`the arguments of ${plan.agent} leave no room for --adopt`, 'Leave out one of the two.');
  }
  const copyOf = { root: hostHistoryDir({ env, home: userHome(env) }, conversations), below: '.', id };
  if (!format.find(id, historyAt(copyOf))) {
    throw new SandmuxError(
      `${plan.agent} has no conversation ${id} in ${shortenHome(copyOf.root, env)}`,
      "Check the id, and name the agent that it belongs to. To copy a session's conversation, use `sandmux fork`.",
    );
  }
  return { id: randomUUID(), used: true, copyOf };
}

function copierOf(plan: Plan): Copier {
  const conversations = agentOf(plan)?.interaction.conversations;
  const format = TRANSCRIPT_FORMATS.get(formatNameOf(plan) ?? '');
  if (conversations && format?.copying) return { conversations, format, copying: format.copying };
  throw new UsageError(
    `sandmux cannot copy a conversation of ${plan.agent ?? 'this command'}`,
    'It can for Claude Code and Codex.',
  );
}
