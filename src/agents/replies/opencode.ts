import { at } from '../../usage/tokens.ts';
import { called, type Entry, parseJson, said, type TranscriptFormat } from './format.ts';
import { Database, type Row, TooMuchError } from './sqlite.ts';

/** Each session has a database of its own. */
export const opencode: TranscriptFormat = {
  find: (id, history) => history.list('.').find((name) => name === `sandmux-${id}.db`),
  *entries(history, path) {
    try {
      yield* latestConversation(new Database(history, path));
    } catch (error) {
      if (!(error instanceof TooMuchError)) throw error;
      yield { kind: 'gap', text: '' };
    }
  },
};

function* latestConversation(database: Database): Generator<Entry> {
  const ofSubagents = new Set([...database.rows('session')].filter((row) => row.parent_id).map(({ id }) => id));
  const messageOf = finder(database.rows('message'));
  let conversation: string | undefined;
  for (const row of database.rows('part')) {
    if (ofSubagents.has(row.session_id) || row.session_id !== (conversation ??= row.session_id)) continue;
    const [part, message] = [parseJson(row.data), parseJson(messageOf(row.message_id)?.data)];
    if (at(part, 'type') === 'tool') yield* called(at(part, 'tool'), at(part, 'state', 'input'));
    if (at(part, 'type') !== 'text' || at(part, 'synthetic') || at(message, 'summary') === true) continue;
    yield* said(at(message, 'role') === 'user' ? 'prompt' : 'reply', at(part, 'text'));
  }
}

/** Finds rows by id, and reads no further than it must. */
function finder(rows: Iterator<Row>): (id: string | undefined) => Row | undefined {
  const passed = new Map<string | undefined, Row>();
  return (id) => {
    for (let next; !passed.has(id) && !(next = rows.next()).done;) passed.set(next.value.id, next.value);
    return passed.get(id);
  };
}
