import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { sampleSession } from '../../../fixtures/sample-session.ts';
import { remarksOn } from '../preview/pane.ts';
import { lineWidth, plainText } from '../ui/text.ts';
import { Board } from './board.ts';
import { tableRows } from './columns.ts';
import { notices, statusCounts } from './summary.ts';

const test = tests('board');
const [a, b, c] = ['a', 'b', 'c'].map((name) => sampleSession(`job-${name}`));
const names = (sessions) => sessions.map(({ name }) => name);

function boardOf(...sessions) {
  const board = new Board();
  board.update(sessions);
  return board;
}

test('the selection stays on its session while others come and go', () => {
  const board = boardOf(b, c);
  board.move(1);
  board.update([c, a, b, sampleSession('z', {}, { project: '/code/api' })]);
  assert.equal(names(board.shown), ['z', 'job-a', 'job-b', 'job-c']);
  assert.is(board.selected, c);
});

test('when the selected session is removed, its neighbour is selected', () => {
  const board = boardOf(a, b, c);
  board.move(1);
  board.update([a, c]);
  assert.is(board.selected, c);
});

test('the filter wants every word, in any case and any column', () => {
  const board = boardOf(a, sampleSession('ui', { status: 'waiting', branch: 'Feature/Login' }));
  board.setFilter('LOGIN wait');
  assert.equal(names(board.shown), ['ui']);
  board.setFilter('login idle');
  assert.equal(board.targets, []);
});

test('a mark that the filter hides is not acted on', () => {
  const board = boardOf(a, b, c);
  board.toggleAllMarks();
  board.setFilter('job-b');
  assert.equal(board.targets, [b]);
});

const busy = sampleSession(
  '漢字-a-rather-long-session-name',
  {
    status: 'working',
    branch: 'feature/login',
    changes: { added: 120, removed: 7, files: 3 },
    conflicts: { checkedAt: '', found: [{ with: 'ui', files: ['a.ts'] }] },
    limits: { diskMb: 100, memoryMb: 1000, timeoutSeconds: 3600 },
    usage: { diskMb: 10, memoryMb: 200, seconds: 1500, measuredAt: '2026-01-31T09:00:00.000Z' },
  },
  { runtime: 'host' },
);
const now = Date.parse('2026-01-31T09:05:00Z');

test('a wide row has every fact, with the tightest limit', () => {
  assert.is(
    plainText(tableRows([busy], 200, now)[0]),
    '漢字-a-rather-long-session-name  ● working   5m  claude  default  HOST  feature/login  +120 -7  time 50%  conflict: ui',
  );
});

test('a narrow row fits, and keeps what matters most', () => {
  const [row] = tableRows([busy], 84, now);
  assert.ok(lineWidth(row) <= 84);
  assert.match(plainText(row), /^漢字-a-rather.*● working +5m +claude +default +HOST +\+120 -7 +conflict: ui$/);
});

const needing = (detail, state) =>
  sampleSession('fix-login', { branch: 'main', inbox: [{ detail, choices: [] }], ...state });
const rowOf = (session, columns) => plainText(tableRows([session], columns, now)[0]);

test('the reason for a wait gets room before all that is optional, and before a conflict', () => {
  const { conflicts } = busy.state;
  const paused = needing('max_processes limit of 8 reached: it has 9 processes', { status: 'paused', conflicts });
  assert.match(rowOf(paused, 74), /claude +max_processes limit of 8 reached: it/);
  assert.match(rowOf(paused, 56), /claude +max_processes limit …$/);
});

test('changes with no lines are counted in files', () => {
  assert.match(rowOf(sampleSession('a', { changes: { added: 0, removed: 0, files: 2 } }), 74), /bwrap +2 files$/);
});

test('the header counts a session with a blocked host as waiting', () => {
  const board = boardOf(needing('blocked a.test', { status: 'working' }), a);
  assert.is(plainText(statusCounts(board)), '? 1 waiting  ○ 1 idle');
});

test('only a failed session shows an exit code, and only a running one its launch warnings', () => {
  const ended = (status) => sampleSession('a', { status, exitCode: 143, warnings: ['afresh'] }, { running: false });
  assert.match(rowOf(ended('failed'), 74), /exit 143$/);
  assert.match(rowOf(ended('stopped'), 74), /bwrap$/);
  assert.equal(remarksOn(ended('stopped')), []);
  assert.equal(remarksOn(sampleSession('a', { warnings: ['afresh'] })).map(plainText), ['afresh']);
});

test('a fault in the settings is not crowded out by its path', () => {
  const [{ text }] = notices(boardOf(), '/home/me/code/shop/sandbox.toml:2: sandbox.netwrk is not a setting');
  assert.is(plainText(text), '✗ …/shop/sandbox.toml:2: sandbox.netwrk is not a setting');
});

test.run();
