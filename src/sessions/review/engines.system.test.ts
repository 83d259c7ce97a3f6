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
}

test.run();
