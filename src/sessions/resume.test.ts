import { tests } from '../../fixtures/harness/index.ts';
import { assertOwnHistories } from '../../fixtures/model-server/talk.ts';

const test = tests('resuming Claude Code and Codex');

for (const agent of ['claude', 'codex']) {
  test(`three sessions of ${agent} in one directory get their own histories after tmux is killed`, () =>
    assertOwnHistories(agent, ['a', 'b', 'c']));
}

test.run();
