import { execaSync } from 'execa';
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { scratch } from '../../../fixtures/harness/machine.ts';
import { Folder } from '../../base/folder.ts';
import { MAX_BYTES } from './format.ts';
import { firstWords, Transcript } from './transcript.ts';

const test = tests('reading transcripts');
const ID = '0123abcd-0000-4000-8000-000000000000';

function open(format: string, files: Record<string, unknown[]> = {}): { root: string; transcript: Transcript } {
  const root = mkdtempSync(join(scratch, 'history'));
  for (const [path, lines] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(
      join(root, path),
      lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'),
    );
  }
  const folder = new Folder(root);
  const size = (path: string): number => folder.stat(path)?.size ?? 0;
  const history = { size, list: folder.list.bind(folder), readPart: folder.readPart.bind(folder) };
  return { root, transcript: new Transcript(format, history, ID) };
}

const ofClaude = (...lines: unknown[]): Transcript => open('claude', { [`p/${ID}.jsonl`]: lines }).transcript;
const user = (content: unknown): object => ({ type: 'user', message: { content } });
const assistant = (text: string): object => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
const tool = {
  type: 'assistant',
  message: { content: [{ type: 'tool_use', name: 'Bash', input: { command: 'ls' } }] },
};
const shown = (transcript: Transcript): string[] => transcript.entries().map(({ kind, text }) => `${kind} ${text}`);

test('the last reply is all that was said after the last tool call, however long', () => {
  const long = 'é😀'.repeat(200_000);
  const transcript = ofClaude(user('go'), assistant('Looking.'), tool, assistant('First.'), assistant(long), '{"cut');
  assert.ok(transcript.lastReply()?.text === `First.\n\n${long}`);
  assert.is(transcript.lastReply()?.isOvertaken, false);
});

test('an error, a subagent and a command are no part of the conversation, and a later prompt overtakes a reply', () => {
  const noise = [
    { ...assistant('API Error: 500'), isApiErrorMessage: true },
    { ...assistant('from a subagent'), isSidechain: true },
    user('<command-name>/cost</command-name>'),
    ...['null', '[]', { type: 'assistant', message: { content: [null, 7, { text: {} }] } }],
  ];
  assert.equal(ofClaude(assistant('Done.'), ...noise).lastReply(), { text: 'Done.', isOvertaken: false });
  assert.equal(ofClaude(assistant('Done.'), user('more'), ...noise).lastReply(), { text: 'Done.', isOvertaken: true });
});

test('control codes are taken out, and indents are kept', () => {
  const text = '\n  a\x1b[31mred\x1b[0m\x1b]52;c;eA==\x07\r\n\tb\u202e\x00\n';
  assert.is(ofClaude(assistant(text)).lastReply()?.text, '  ared\n\tb\uFFFD\uFFFD');
  assert.equal([firstWords(' a\n\tb ', 5), firstWords('😀'.repeat(9), 3)], ['a b', '😀😀…']);
});

test('a link in place of a transcript or of its folder is not followed', () => {
  const elsewhere = open('claude', { [`p/${ID}.jsonl`]: [assistant('private')] });
  assert.is(elsewhere.transcript.lastReply()?.text, 'private');
  for (const path of ['p', `p/${ID}.jsonl`]) {
    const { root, transcript } = open('claude');
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(join(elsewhere.root, path), join(root, path));
    assert.equal(transcript.entries(), []);
  }
});

test('only the end of a huge transcript is read', () => {
  const { root, transcript } = open('claude', { [`p/${ID}.jsonl`]: [assistant('old'), ''] });
  execaSync('truncate', ['-s', `+${100 * MAX_BYTES}`, join(root, `p/${ID}.jsonl`)]);
  writeFileSync(join(root, `p/${ID}.jsonl`), `\n${JSON.stringify(assistant('new'))}\n`, { flag: 'a' });
  assert.equal(shown(transcript), ['gap ', 'reply new']);
});

test("Vibe's latest conversation is read", () => {
  const { transcript } = open('vibe', {
    [`session_${ID}_20260101_090000_aaaaaaaa/messages.jsonl`]: [{ role: 'assistant', content: 'cleared' }],
    [`session_${ID}_20260101_100000_00000000/messages.jsonl`]: [
      { role: 'user', content: 'go' },
      { role: 'assistant', tool_calls: [{ function: { name: 'bash', arguments: '{"command": "ls"}' } }] },
      { role: 'tool', content: 'a.txt' },
      { role: 'assistant', content: 'One file.' },
    ],
  });
  assert.equal(shown(transcript), ['prompt go', 'tool bash: ls', 'reply One file.']);
});

/** SQLite itself writes 300 replies of growing length. The last hundred stay in the log, before an open transaction. */
const WRITE_DATABASE = `
import json, os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript('''pragma journal_mode=wal; pragma synchronous=off; pragma wal_autocheckpoint=0; pragma cache_size=1;
  create table session (id text primary key, parent_id text); insert into session values ('s', null), ('sub', 's');
  create table message (id text primary key, time integer, data text);
  create table part (id text primary key, message_id text, session_id text, data text);''')
def say(n, session='s'):
  db.execute('insert into message values (?, ?, ?)', (f'm{n}', n * 10**10, '{"role":"assistant"}'))
  db.execute('insert into part values (?, ?, ?, ?)', (f'p{n}', f'm{n}', session, json.dumps({'type': 'text', 'text': f'{n}.' * n * 12 + '!'})))
for n in range(300):
  say(n)
  if n == 199: db.execute('pragma wal_checkpoint(restart)')
say(300, 'sub')
db.execute('begin')
for n in range(301, 320): say(n)
os._exit(0)
`;

test("OpenCode's database is read with what its log has committed, and damage is an error", () => {
  const { root, transcript } = open('opencode');
  const file = join(root, `sandmux-${ID}.db`);
  execaSync('python3', ['-c', WRITE_DATABASE, file]);
  const wanted = Array.from({ length: 300 }, (_, n) => `reply ${`${n}.`.repeat(n * 12)}!`);
  assert.ok(shown(transcript).join() === wanted.join());
  writeFileSync(file, readFileSync(file).fill(0xff, 100));
  assert.throws(() => transcript.entries(), /damaged/);
});

test.run();
