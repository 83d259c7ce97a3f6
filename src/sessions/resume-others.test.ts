import { tests } from '../../fixtures/harness/index.ts';
import { assertOwnHistories } from '../../fixtures/model-server/talk.ts';

const test = tests('resuming Gemini CLI and OpenCode');

for (const agent of ['gemini', 'opencode']) {
  test(`two sessions of ${agent} in one directory get their own histories after tmux is killed`, () =>
    assertOwnHistories(agent, ['a', 'b']));
}

test.run();
