import { maskSecrets } from '../../../home/mask.ts';
import { isConversationId } from '../../../pipeline/conversation.ts';
import { historyAt, transcriptPlace } from '../../../pipeline/resume/history.ts';
import type { Feature } from '../../core/feature.ts';

const REPLY_CHARACTERS = 200;

/** Keeps the start of the agent's last reply in the state. */
export const reply: Feature = (session) => {
  const { plan, env, events } = session;
  const place = transcriptPlace(plan, env);
  if (!place) return undefined;
  let looks = 0;
  let isOutOfDate = false;
  const look = async (endedAt: number): Promise<void> => {
    const { id, used } = session.state.conversation ?? {};
    if (!used || !isConversationId(id)) return;
    const own = ++looks;
    const { firstWords, Transcript } = await import('../../../agents/replies/transcript.ts');
    // `answer` reports a transcript that cannot be read.
    const last = await new Transcript(place.format, historyAt(place), id).replyAfter(endedAt).catch(() => undefined);
    if (own !== looks) return;
    const line = last && firstWords(maskSecrets([withoutMarkdown(last.text)], plan).join('\n'), REPLY_CHARACTERS);
    if (line !== session.state.reply) session.update({ reply: line });
    isOutOfDate = session.state.status === 'working';
  };
  events.on('status', (status, previous) => {
    if (status === 'working') isOutOfDate = true;
    if (status === 'idle' || status === 'waiting') void look(previous === 'starting' ? 0 : Date.now());
  });
  return () => (isOutOfDate ? look(0) : undefined);
};

/** The marks of headings, lists, bold and code only take room on a row. */
function withoutMarkdown(text: string): string {
  return text.replace(/^ {0,8}(#{1,6} |[-*] |```.*)|\*\*|`/gm, '');
}
