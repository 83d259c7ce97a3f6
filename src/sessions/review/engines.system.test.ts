import * as assert from 'uvu/assert';
import { ENGINE_KINDS, engineWorld, runtimeOf } from '../../../fixtures/engines/index.ts';
import { tests } from '../../../fixtures/harness/index.ts';
import { workOn } from '../../../fixtures/review.ts';

const test = tests('worktrees in containers');

for (const kind of ENGINE_KINDS) {
  test.asRoot(`git reads in a worktree, and its work is committed, checked and merged, on ${kind}`, async () => {
    const settings = '[sandbox]\nsetup = "echo set up > prepared"\ncheck = "grep more README.md"\n';
    const world = await engineWorld(kind, { settings });
    world.write('.git/hooks/commit-msg', '#!/bin/sh\necho Hooked > "$1"\n', 0o755);
    const script =
      'echo more >> README.md; export GIT_PAGER=cat; git status -s; git diff --stat; git log --format=%s; ! git add README.md';
    await workOn(world, 'a', script, '--runtime', runtimeOf(kind));
    assert.match(await world.logs('a'), / M README\.md[^]*1 file changed[^]*First[^]*Read-only file system/);
    await world.ok(['merge', '--rm', 'a']);
    assert.is(await world.sh('git log -1 --format=%s; cat prepared'), 'Hooked\nset up');
  });

  test.asRoot(
    `the user's ignore file, hooks, certificates and Git LFS work, and an agent rebases, on ${kind}`,
    async () => {
      const settings = '[sandbox]\ngit = "read-write"\nmounts = ["~/library:/library:rw"]\n';
      const world = await engineWorld(kind, { settings });
      world.write('../.config/git/ignore', '*.secret\n');
      world.write('../certs/company.pem', '-----BEGIN CERTIFICATE-----\n');
      // bubblewrap would show a folder on PATH anyway.
      world.program('no-bad-files', 'git diff --cached --name-only | grep -q bad || exit 0; echo no bad files; exit 1');
      await world.sh(`git init -q ~/library; mkdir ~/hooks; ln -s ${world.bin}/no-bad-files ~/hooks/pre-commit
      git config --global core.hooksPath '~/hooks'; git config --global http.sslCAInfo '~/certs/company.pem'
      git lfs install; git lfs track '*.bin'; seq 1000 > model.bin; git add .; git commit -qm Model
      git branch a; git commit -q --allow-empty -m Later`);
      const script = `seq 1000 | cmp - model.bin; grep -q CERTIFICATE "$(git config http.sslCAInfo)"
      touch bad a.secret; git add .; git commit -m Bad || git rm -qf bad
      seq 2000 > model.bin; git commit -qam Inside; git rebase -q main; git commit -q --amend -m Again
      seq 3000 > open.bin; touch /library/work; ! echo >> /library/.git/config`;
      await workOn(world, 'a', script, '--runtime', runtimeOf(kind));
      assert.match(await world.logs('a'), 'no bad files');
      assert.not.match(await world.logs('a'), 'error:');
      await world.ok(['merge', '--rm', 'a', '-m', 'Open']);
      const verify =
        'seq 2000 | cmp - model.bin; seq 3000 | cmp - open.bin; git log -3 --format=%s; git ls-files; git lfs fsck';
      assert.is(
        await world.sh(verify),
        'Open\nAgain\nLater\n.gitattributes\nREADME.md\nmodel.bin\nopen.bin\nGit LFS fsck OK',
      );
    },
  );
}

test.run();
