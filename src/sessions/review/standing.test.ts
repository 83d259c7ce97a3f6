import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, takeTurn, workOn } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';
import { watchSessions } from '../watch.ts';

const test = tests('how a session stands');
const standings = async (world) =>
  (await world.json(['list', '--json'])).map(({ name, behind, merged }) => `${name} ${behind} ${merged}`);

test('behind and merged follow a base that git moves, and a base at rest costs no call of git', async () => {
  const world = new World();
  await workOn(world, 'empty', 'true');
  await workOn(world, 'plain', 'touch one');
  await commitFiles(world, { first: '' });
  const { dir } = await workOn(world, 'squashed', 'touch two');
  assert.equal(await standings(world), ['empty 1 false', 'plain 1 false', 'squashed 0 false']);

  await world.sh('git add -A; git commit -qm Two', { cwd: dir });
  await world.sh('git merge -q --squash squashed; git commit -qm Squashed; git pack-refs --all');
  assert.equal(await standings(world), ['empty 2 false', 'plain 2 false', 'squashed 1 true']);
  world.program('git', `touch ${world.root}/called; exec /usr/bin/git "$@"`);
  assert.equal(await standings(world), ['empty 2 false', 'plain 2 false', 'squashed 1 true']);
  await world.sh(`test ! -e ${world.root}/called; git reset -q --hard HEAD^`);
  assert.equal(await standings(world), ['empty 1 false', 'plain 1 false', 'squashed 0 false']);

  await world.ok(['merge', 'plain']);
  assert.equal(await standings(world), ['empty 3 false', 'plain 2 true', 'squashed 2 false']);
  await world.sh('git switch -qc other; git branch -qD main');
  assert.equal(await standings(world), ['empty null false', 'plain null true', 'squashed null false']);
});

test('a dashboard learns that the base of a hibernated session has moved', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  await world.ok(['new', '-w', 'a', 'claude']);
  await takeTurn(world, 'a', 'touch one]] [[save {}');
  await world.ok(['hibernate', 'a']);
  let state;
  const watch = watchSessions(world.env, ({ sessions }) => (state = sessions[0].state));
  try {
    assert.is(state.behind, 0);
    await commitFiles(world, { other: '' });
    await until('the session to be behind', () => state.behind === 1);
    assert.ok(state.hibernated);
  } finally {
    watch.close();
  }
});

test('the result of a check holds until the files change, whatever the check itself adds', async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "date +%N > report-$$; echo looking; test -e good"\n' });
  installStandIn(world, 'claude');
  const { dir } = await world.json(['new', '--json', '-w', 'a', 'claude']);
  const check = async () => (await world.session('a')).check;
  await world.ok(['wait', 'a', '--for', 'idle']);
  const failed = await world.sandmux(['check', 'a', '--json']);
  assert.equal([failed.code, JSON.parse(failed.stdout).output, await check()], [1, 'looking', 'failed']);
  await takeTurn(world, 'a', 'rm report-*; touch good');
  assert.is(await check(), null);
  assert.is(await world.ok(['check', 'a']), 'a passes the check.');
  await takeTurn(world, 'a', 'true');
  await until('the result to be back', async () => (await check()) === 'passed');
  await world.ok(['commit', 'a', '-m', 'Good']);
  await world.ok(['stop', 'a']);
  assert.is(await check(), 'passed');
  world.write(join(dir, 'good'), 'edited');
  await world.ok(['commit', 'a', '-m', 'Edited']);
  assert.is(await check(), null);
  world.write(world.settingsFile, '');
  assert.match((await world.sandmux(['check', 'a'])).stderr, /no check is set for a[^]*check = "npm test"/);
});

test.run();
