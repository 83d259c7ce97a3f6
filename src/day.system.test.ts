import { existsSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { serveForge } from '../fixtures/forge/index.ts';
import { tests, World } from '../fixtures/harness/index.ts';
import { startModelServer } from '../fixtures/model-server/index.ts';
import { commitFiles } from '../fixtures/review.ts';
import { storeDir } from './git/checkpoints/store.ts';
import { askedNote } from './sessions/review/pull-requests/stored.ts';

const test = tests('a day of work');

const TEST = `test "$(sh total.sh)" = 42 && exit
echo "expected 42, got $(sh total.sh)"
exit 1
`;

test('by keys: real Claude Code and Codex try one task, the better lands, and a third session becomes a pull request', async () => {
  const model = await startModelServer();
  const settings = `${model.settings}check = "sh test.sh"\n`;
  const world = new World({ realAgents: true, env: model.env, settings });
  await commitFiles(world, { 'total.sh': 'echo 0\n', 'test.sh': TEST });
  const forge = await serveForge(world);
  const terminal = await world.dashboard({ columns: 160, rows: 40 });
  const row = (name, ...cells) => terminal.sees(new RegExp(`\\d ${name} +${cells.join('.*')}`));

  // Only Claude Code's sandbox has CLAUDECODE set, so the two solve the task differently, and Codex wrongly.
  model.when(
    'Fix the total',
    { run: 'if [ -n "$CLAUDECODE" ]; then printf "# By Claude\\necho 42\\n"; else echo "echo 41"; fi > total.sh' },
    { say: 'The total is computed now.' },
  );
  model.when(
    'expected 42, got 41',
    { hold: 'mending' },
    { run: 'echo "echo 42" > total.sh' },
    { say: 'I was off by one.' },
  );
  await terminal.type(`n\t\t\t\ttotal\tFix the total.\t\t\tcodex\t\t2\r`);
  await row('total-claude', '○ idle', '\\+2 -1', 'passed', 'Fix the total', '» The total is computed now');
  assert.match((await model.untilTurn('expected 42, got 41')).path, 'responses');
  await row('total-codex', '● working', '\\+1 -1');
  model.release('mending');
  await row('total-codex', '○ idle', 'passed', '» I was off by one');
  assert.not.match(await terminal.screen(), 'conflict');

  // The form has kept the two tries for the check, which the third session's files would fail until it is synced.
  model.when('Document the total', { run: 'echo "Run total.sh." > USAGE.md' }, { say: 'I wrote a usage page.' });
  await terminal.press('n');
  await terminal.sees(/Until check +2/);
  await terminal.type(`\t\t\t\tusage\tDocument the total.\t \t\t\t\t\t\x0c\r`);
  await row('usage', '○ idle', '\\+1 -0', '» I wrote a usage page');

  await terminal.press('1', 'C');
  await terminal.sees(/Compare total[^]*check +passed +passed\n[^]*The total is computed now\. +I was off by one\./);
  await terminal.press('Enter');
  await terminal.sees(/Review total-claude[^]*\+# By Claude/);
  await terminal.press('Escape', 'Right', 'Enter');
  await terminal.sees(/Review total-codex[^]*\+echo 42/);
  await terminal.press('Escape', 'Escape');

  model.when(
    'Review the work of total-codex',
    { run: 'sh test.sh && echo tests-pass' },
    { say: 'total.sh:1 has no comment.' },
  );
  model.when('total.sh:1 has no comment', { run: 'echo "# The total" >> total.sh' }, { say: 'I added the comment.' });
  await terminal.sees('❯ 2 total-codex');
  await terminal.press('V');
  await terminal.sees('Who reviews total-codex?');
  await terminal.press('Up', 'Enter');
  await row('total-codex-review', '○ idle', 'claude', '» total.sh:1 has no comment');
  const review = model.turns.findLast(({ prompt }) => prompt.includes('Review the work of'));
  assert.match(review.prompt, /Fix the total[^]*\+echo 42/);
  assert.match(review.results.join(), 'tests-pass');
  await terminal.press('A');
  await terminal.sees(/Answer of total-codex-review\s+total.sh:1 has no comment/);
  await terminal.press('Escape', 'F');
  await row('total-codex', '○ idle', '\\+2 -1', 'passed', '» I added the comment');

  const { dir: loser } = await world.session('total-claude');
  await terminal.press('2', 'C');
  await terminal.sees('❯ total-codex');
  await terminal.press('p');
  await terminal.sees('this deletes total-claude');
  await terminal.press('y');
  await terminal.sees('Merged total-codex into main. Deleted total-claude.');
  await row('total-codex', '✓ merged');
  assert.is(world.read('total.sh'), 'echo 42\n# The total\n');
  assert.match(await world.sh('git log -1 --no-merges --format=%s'), /^Fix the total/);
  assert.not.ok(existsSync(loser));

  await terminal.press('2');
  await terminal.sees('─ usage · 1 commit behind main');
  await terminal.press('S');
  await terminal.sees('Brought 1 commit of main into usage.');
  await terminal.press('T');
  await terminal.sees('usage passes its check.');
  await world.sh('git push -q origin main');
  assert.equal(forge.calls, []);

  await terminal.press('p');
  await terminal.sees('Open a pull request of usage into main?');
  await terminal.press('y');
  await terminal.sees('Opened https://github.com/me/shop/pull/1');
  await row('usage', '○ idle', '#1 open');
  const [pull] = forge.pulls;
  assert.equal([pull.branch, pull.base], ['usage', 'main']);
  assert.match(`${pull.title}\n${pull.body}`, /^Document the total[^]*I wrote a usage page/);
  assert.is(forge.git('diff', '--name-only', 'main', 'usage'), 'USAGE.md');

  pull.checks.push({ name: 'lint', outcome: 'failed', log: 'USAGE.md has no heading' });
  pull.comments.push({ author: 'maintainer', text: 'Please add an example.', path: 'USAGE.md', line: 1 });
  // As if the minute until the dashboard next asks had passed.
  askedNote.write(storeDir(world.env, (await world.session('usage')).id), 0);
  await row('usage', '○ idle', '#1 open ✗');
  await terminal.press('b');
  const { prompt } = await model.untilTurn('Please add an example.');
  assert.match(prompt, 'USAGE.md has no heading');
});

test.run();
