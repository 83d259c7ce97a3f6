import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { sampleSession } from '../../../fixtures/sample-session.ts';
import { NOTHING_SPENT } from '../../usage/spent.ts';
import { remarksOn } from '../preview/pane.ts';
import { lineWidth, plainText } from '../ui/text.ts';
import { Board } from './board.ts';
import { tableOf } from './columns.ts';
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
    plainText(tableOf([busy], 200, now).rows[0]),
    '漢字-a-rather-long-session-name  ● working    5m  claude  default  HOST  feature/login  +120 -7  time 50%  conflict: ui',
  );
});

test('a narrow row fits, and keeps what matters most', () => {
  const [row] = tableOf([busy], 84, now).rows;
  assert.ok(lineWidth(row) <= 84);
  assert.match(plainText(row), /^漢字-a-rather.*● working +5m +claude +HOST +\+120 -7 +conflict: ui$/);
});

const needing = (detail, state) =>
  sampleSession('fix-login', { branch: 'main', inbox: [{ detail, choices: [] }], ...state });
const rowOf = (session, columns) => plainText(tableOf([session], columns, now).rows[0]).trimEnd();

test('the reason for a wait gets room before all that is optional, and before a conflict', () => {
  const { conflicts } = busy.state;
  const paused = needing('max_processes limit of 8 reached: it has 9 processes', { status: 'paused', conflicts });
  assert.match(rowOf(paused, 74), /claude +max_processes limit of 8 reached: it/);
  assert.match(rowOf(paused, 56), /claude +max_processes limit…$/);
});

test("a narrow row keeps the end of a group member's name", () => {
  const group = 'port-the-settings-form-to-typescript';
  assert.match(rowOf(sampleSession(`${group}-codex`, {}, { group }), 60), /^port-.*…-codex +○ idle/);
});

test('changes with no lines are counted in files', () => {
  assert.match(rowOf(sampleSession('a', { changes: { added: 0, removed: 0, files: 2 } }), 74), /bwrap +2 files$/);
});

test("a reviewer's row does not count its author's lines", () => {
  assert.not.match(rowOf({ ...busy, reviewOf: 'author' }, 200), '+120');
});

test('the header and the row agree on a blocked host, a queued session and merged work', () => {
  const sessions = [
    needing('blocked a.test', { status: 'idle' }),
    sampleSession('later', { status: 'starting', queued: true }),
    sampleSession('landed', { merged: true, behind: 2, check: 'passed' }),
    sampleSession('again', { merged: true, status: 'working' }),
  ];
  assert.is(plainText(statusCounts(boardOf(...sessions))), '? 1 waiting  ● 1 working  ◌ 1 queued  ✓ 1 merged');
  assert.equal(
    sessions.map((session) => rowOf(session, 74).split(/ {2,}/)[1]),
    ['? waiting', '◌ queued', '✓ merged', '● working'],
  );
  assert.match(rowOf(sessions[2], 200), /bwrap$/);
  const overQuota = { status: 'starting', queued: true, progress: 'exceeded quota' } as const;
  assert.match(rowOf(sampleSession('later', overQuota, { site: 'cluster' }), 200), /queued .*exceeded quota$/);
});

const proposed = sampleSession(
  'login',
  {
    reply: 'The test now waits for the redirect, and passes ten times in a row.',
    changes: { added: 12, removed: 3, files: 1 },
    behind: 2,
    check: 'passed',
    pr: { url: 'https://example.test/me/shop/pull/7', state: 'open', checks: 'failed' },
    spent: { ...NOTHING_SPENT, inputTokens: 9000, costUsd: 0.42 },
  },
  { task: '\nFix the flaky\n\tlogin test' },
);
const tableText = (sessions, columns) => {
  const { titles, rows } = tableOf(sessions, columns, now);
  return [titles, ...rows].map((line) => plainText(line).trimEnd());
};

test('each figure of the work stands under its title, as the width allows', () => {
  assert.equal(tableText([proposed], 74), [
    '       status      for  agent   lines   check   PR         task or reply',
    'login  ○ idle       5m  claude  +12 -3  passed  #7 open ✗  » The test now…',
  ]);
  assert.equal(tableText([proposed], 150), [
    '       status      for  agent   profile  lines   check   behind  PR          cost  task                      latest',
    'login  ○ idle       5m  claude  default  +12 -3  passed       2  #7 open ✗  $0.42  Fix the flaky login test  » The test now waits for the redirect, a…',
  ]);
});

test('without a reply, or during a turn, a narrow row shows the task', () => {
  const working = { ...proposed, state: { ...a.state, status: 'working', reply: 'Done.' } };
  assert.match(rowOf(working, 64), /claude .* Fix the flaky login test$/);
});

test('no row is wider than the table, at any width', () => {
  const wordy = sampleSession('x', { reply: '漢\x1b[2J'.repeat(500) }, { task: '😀\n'.repeat(50_000) });
  for (let columns = 60; columns <= 220; columns++) {
    const { titles, rows } = tableOf([busy, proposed, wordy, needing('Allow this?', {})], columns, now);
    for (const row of [titles, ...rows]) assert.ok(lineWidth(row) <= columns, `at ${columns}`);
  }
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
