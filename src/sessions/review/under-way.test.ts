import { spawnSync } from 'node:child_process';
import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, describeFiles, workOn } from '../../../fixtures/review.ts';
import { describeError } from '../../base/errors.ts';
import { mergeLock, storeDir } from '../../git/checkpoints/store.ts';
import { findSession } from '../../records/list.ts';
import { removeSession } from '../remove.ts';
import { commitSession } from './commit.ts';
import { mergeSession } from './merge.ts';
import { planUndo } from './undo.ts';

const test = tests('what git has under way');
const refusal = (work) => work.then(() => 'It went ahead.', describeError);

/** How to stop each half way, and the cure that ends it. */
const OPERATIONS = [
  ['git rebase other', 'git rebase --abort'],
  ['git rebase --apply other', 'git rebase --abort'],
  ['git format-patch -1 --stdout other | git am', 'git am --abort'],
  ['git cherry-pick other', 'git cherry-pick --abort'],
  ['git cherry-pick other other~1; git commit -qam Resolved', 'git cherry-pick --abort'],
  ['git revert --no-commit HEAD', 'git revert --abort'],
  ['git bisect start HEAD HEAD~2', 'git bisect reset'],
];

async function divergedWorld() {
  const world = new World();
  await world.sh('git switch -qc other; echo other > README.md; git commit -qam Other; git switch -q main');
  await commitFiles(world, { file: 'one' });
  await commitFiles(world, { 'README.md': 'mine\n' });
  await world.ok(['new', '-n', 'shared', 'true']);
  const { dir } = await workOn(world, 'own', 'touch new');
  await world.untilStatus('shared', 'stopped');
  const [shared, own] = ['shared', 'own'].map((name) => findSession(world.env, name));
  return { world, env: world.env, dir, shared, own };
}

test("nothing is merged, committed, undone or removed during an operation in the user's checkout or the session's", async () => {
  const { world, env, dir, shared, own } = await divergedWorld();
  await commitSession(own, env, 'Work');
  const gitFolder = join(world.project, '.git');
  for (const [cwd, session] of [
    [world.project, shared],
    [dir, own],
  ]) {
    for (const [script, cure] of OPERATIONS) {
      const start = await world.sh('git rev-parse HEAD', { cwd });
      await world.exec(['sh', '-c', script], { cwd });
      const before = [describeFiles(cwd), describeFiles(gitFolder)];
      for (const work of [
        () => mergeSession(own, env, {}),
        () => commitSession(session, env, 'x'),
        () => planUndo(session, env, 1),
      ]) {
        assert.match(await refusal(work()), new RegExp(`is under way in ${cwd}\n.*${cure}`), script);
      }
      if (session === own) assert.match(await refusal(removeSession(own, env)), 'that is under way', script);
      assert.equal([describeFiles(cwd), describeFiles(gitFolder)], before, script);
      await world.sh(`${cure}; git reset -q --hard ${start}`, { cwd });
    }
  }
  assert.is((await mergeSession(own, env, {})).outcome, 'merged');
});

test('a merge, a lock, a stash that conflicts, another HEAD and a staged version are each noticed', async () => {
  const { world, env, dir, shared, own } = await divergedWorld();
  const merge = () => refusal(mergeSession(own, env, {}));
  await world.exec(['git', 'merge', 'other']);
  assert.match(await merge(), 'git merge --abort');
  assert.match(await refusal(planUndo(shared, env, 1)), 'git merge --abort');
  await world.sh('git merge --abort; touch .git/index.lock');
  assert.match(await merge(), /another git is at work[^]*remove .*index\.lock/);

  await world.sh('rm .git/index.lock; echo stashed > README.md; git stash -q; git switch -q other; ! git stash pop');
  assert.match(await refusal(commitSession(shared, env, 'x')), 'conflict markers in README.md');
  assert.match((await planUndo(shared, env, 1)).caution, 'was on main then, and is on other now');

  await world.sh('git reset -q --hard; git switch -qc top main; git commit -q --allow-empty -m Top');
  await world.sh("GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qi --update-refs HEAD~2");
  assert.match(await merge(), 'a rebase of main is under way');
  assert.match((await world.sandmux(['plan', '-w', 'new', 'true'])).stderr, 'git rebase --abort');

  await world.sh('git rebase --abort');
  for (const [option, head] of [
    ['--detach', 'a detached HEAD'],
    ['-c topic', 'topic'],
  ]) {
    await world.sh(`git switch -q ${option}`, { cwd: dir });
    assert.match(await merge(), new RegExp(`own is on ${head},[^]*git switch own`));
  }
  await world.sh('git add new; rm new', { cwd: dir });
  assert.match(await refusal(removeSession(own, env)), 'new (a version that is only staged)');
});

test('a rebase that begins during the check is noticed before the base moves', async () => {
  const { world, env, own } = await divergedWorld();
  world.write(world.settingsFile, '[sandbox]\ncheck = "true"\n');
  const onProgress = () => spawnSync('git', ['rebase', 'other'], { cwd: world.project, env });
  assert.match(await refusal(mergeSession(own, env, { onProgress })), 'a rebase of main is under way');
  assert.is(await world.sh('git log -1 --format=%s main'), 'Files');
});

test('a merge whose lock was taken over during the check does not move the base', async () => {
  const { world, env, own } = await divergedWorld();
  world.write(world.settingsFile, '[sandbox]\ncheck = "true"\n');
  const lock = `${mergeLock(storeDir(env, own.id))}.lock`;
  const onProgress = () => (rmdirSync(lock), mkdirSync(lock));
  assert.match(await refusal(mergeSession(own, env, { onProgress })), 'took over its lock');
  assert.is(await world.sh('git log -1 --format=%s main'), 'Files');
});

test.run();
