import { tests } from '../../fixtures/harness/index.ts';
import { assertOwnHistories } from '../../fixtures/model-server/talk.ts';

const test = tests('resuming OpenCode');

test('two sessions in one directory get their own histories after tmux is killed', () =>
  assertOwnHistories('opencode', ['a', 'b']));

test.run();
