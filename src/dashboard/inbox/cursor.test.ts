import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { sampleSession } from '../../../fixtures/sample-session.ts';
import { InboxCursor, SETTLE_MS } from './cursor.ts';

const test = tests('inbox cursor');
const asking = (name, second, id = 'q') =>
  sampleSession(name, {
    inbox: [{ id, kind: 'question', detail: id, since: `2026-01-31T09:00:0${second}Z`, choices: [] }],
  });
const [a, b, c] = [asking('a', 1), asking('b', 2), asking('c', 3)];
const names = (cursor) => cursor.entries.map(({ session, gone }) => (gone ? `(${session.name})` : session.name));

test('the oldest comes first, and keeps the cursor when an older one turns up', () => {
  const cursor = new InboxCursor([c, b]);
  cursor.update([c, b, a], 0);
  assert.equal(names(cursor), ['a', 'b', 'c']);
  assert.is(cursor.selected.session, b);
  assert.ok(cursor.accepts(0));
});

test('a question that changes leaves the cursor on an empty place until it is moved', () => {
  const cursor = new InboxCursor([a, b]);
  cursor.update([asking('a', 5, 'other'), b], 0);
  cursor.update([asking('a', 5, 'other'), b], 60_000);
  assert.equal(names(cursor), ['(a)', 'b', 'a']);
  assert.ok(cursor.selected.gone);
  cursor.move(1);
  assert.equal(names(cursor), ['b', 'a']);
  assert.is(cursor.selected.session, b);
});

test('after an answer, a repeated or held key does not reach the next item', () => {
  const cursor = new InboxCursor([a, b]);
  cursor.finish(cursor.selected, 0);
  cursor.update([a, b], 1);
  assert.equal(names(cursor), ['b']);
  for (let now = 500; now <= 5000; now += 30) assert.not.ok(cursor.accepts(now));
  assert.ok(cursor.accepts(5000 + SETTLE_MS));
});

test('an answer goes on to the next item also when the record was quicker than the reply', () => {
  const cursor = new InboxCursor([a, b, c]);
  cursor.move(1);
  const entry = cursor.selected;
  cursor.update([a, c], 0);
  cursor.finish(entry, 0);
  assert.equal(names(cursor), ['a', 'c']);
  assert.is(cursor.selected.session, c);
});

test('an item that arrives in an empty inbox takes no key at first', () => {
  const cursor = new InboxCursor([]);
  cursor.update([a], 1000);
  assert.not.ok(cursor.accepts(1001));
});

test.run();
