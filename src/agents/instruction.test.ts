import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';

const test = tests('instructions in real requests');
const AWKWARD = `-"a" # c $HOME \`x\` \\ \\n '''\t#{x}\x7f\r\n😀 `;

for (const [agent, ask, own] of [
  ['claude', ['-p', 'hello'], ['--append-system-prompt', 'my own words']],
  ['codex', ['exec', 'hello'], ['-c', 'developer_instructions="my own words"']],
]) {
  for (const [what, text, args] of [
    ['a word that is also TOML', 'true', []],
    ['awkward text, beside the user’s own flag', `${AWKWARD}end`, own],
    ['200 KB', `${AWKWARD.repeat(5200)}end`, []],
  ]) {
    test(`${agent} gets ${what}`, async () => {
      const model = await startModelServer();
      const settings = `[sandbox]\ncustom_instruction = ${JSON.stringify(text).replaceAll('\x7f', '\\u007f')}\n`;
      const world = new World({ realAgents: true, env: model.env, settings });
      await world.ok(['run', agent, ...args, ...ask]);
      const { system } = await model.untilTurn('hello');
      assert.ok(`\n${system}\n`.includes(`\n${text}\n`), 'the text, byte for byte, on lines of its own');
      assert.is(system.includes('my own words'), args.length > 0);
    });
  }
}

test.run();
