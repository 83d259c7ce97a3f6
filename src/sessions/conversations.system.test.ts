import * as assert from 'uvu/assert';
import { tests, until } from '../../fixtures/harness/index.ts';
import { REAL_AGENTS } from '../../fixtures/model-server/index.ts';
import { talkingWorld } from '../../fixtures/model-server/talk.ts';
import { findSession } from '../records/list.ts';

const test = tests("the real agents' conversations");
const LONG = Array.from({ length: 150 }, (_, line) => `Line ${line} is **long** enough to fill a page.`).join('\n');

for (const agent of REAL_AGENTS) {
  test(`${agent}: answer and logs have more than one screen`, async () => {
    const { world, talk } = await talkingWorld();
    await world.ok(['new', '-n', 'a', agent]);
    await talk('a', 'first words');
    assert.is(await world.ok(['answer', 'a']), 'Mock reply 1.');
    await talk('a', `[[run echo hi]] [[say ${LONG}]]`);
    assert.is(await world.ok(['answer', 'a']), LONG);
    await until('the reply in the state', () => findSession(world.env, 'a').state.reply?.startsWith('Line 0 is long'));
    await world.ok(['stop', 'a']);
    assert.is(await world.ok(['answer', 'a']), LONG);
    assert.match(await world.logs('a'), /> first words[^]*Mock reply 1\.[^]*\w:? +echo hi[^]*Line 0 [^]*Line 149 /);
  });
}

test.run();
