import { describeError } from '../../../base/errors.ts';
import type { Exchange } from '../../../network/broker/exchange.ts';
import { AnswerReader, isModelCall } from '../../../usage/answer.ts';
import { retryTime } from '../../../usage/retry-time.ts';
import { SharedLimit } from '../../../usage/shared-limit.ts';
import type { Supervised } from '../../core/feature.ts';
import type { Tally } from './tally.ts';

/** Reads each answer of a model for its counts, or for a time to come back. Returns the step for the session's end. */
export function countAnswers(session: Supervised, tally: Tally): () => Promise<void> {
  const open = new Set<() => void>();
  let sharing: Promise<unknown> | undefined;

  const count = ({ host, isSubscription }: Exchange, { usage }: AnswerReader): void => {
    if (usage) tally.count(usage, { host, equivalent: isSubscription });
    else tally.noteGap();
  };
  const noteRefusal = ({ agent, credential, status, headers }: Exchange, { error }: AnswerReader): void => {
    const retryAt = retryTime({ status, headers, error });
    session.events.emit('answered', { agent, credential, isRefusal: true, retryAt });
    if (retryAt === undefined) return;
    sharing = new SharedLimit(session.env, credential)
      .impose(retryAt)
      .catch((fault) => session.warn(`Other sessions could not be told of a limit: ${describeError(fault)}`));
  };

  session.events.on('exchange', (exchange) => {
    const { agent, credential, method, path, status, body } = exchange;
    if (!isModelCall(method, path)) return;
    const isRefusal = status >= 300;
    const reader = new AnswerReader(path);
    const finish = (): void => {
      if (open.delete(finish)) (isRefusal ? noteRefusal : count)(exchange, reader);
    };
    open.add(finish);
    body.on('data', (chunk) => reader.feed(chunk)).once('end', finish);
    if (!isRefusal) session.events.emit('answered', { agent, credential, isRefusal });
  });
  return async () => {
    for (const finish of open) finish();
    await sharing;
  };
}
