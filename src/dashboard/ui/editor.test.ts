import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('the editor in a terminal');

async function editing(env = {}) {
  const world = new World({ env });
  const standIn = installStandIn(world, 'claude');
  await world.ok(['new']);
  const terminal = await world.dashboard();
  await terminal.press('m');
  await terminal.sees('Prompt for claude');
  return { world, terminal, sent: () => until('the prompt', () => standIn.prompts()[0]) };
}

test('a paste of 200 KB and the keys around it arrive byte for byte', async () => {
  const { terminal, sent } = await editing();
  const pasted = `-\t"$(x)" \`y\` \\ #{z} {bold} 👨‍👩‍👧 漢字 e\u0301\n`.repeat(3600);
  await terminal.type('wrong\x0cstart end\x1bb');
  await terminal.paste(pasted);
  await terminal.type('\x1b[1;5H😀x\x7f\r');
  assert.ok(Buffer.byteLength(pasted) > 200 * 1024);
  assert.ok((await sent()) === `😀start ${pasted}end`);
});

test('$EDITOR gets the terminal and the text, and leaving asks before it discards', async () => {
  const { world, terminal, sent } = await editing({ EDITOR: 'my-editor --flag' });
  world.program('my-editor', 'echo "editing $(cat "$2")"; read line; echo " $line" >> "$2"');
  await terminal.type('inside\x0f');
  await terminal.sees('editing inside');
  await terminal.type('outside\r');
  await terminal.sees('│ inside outside');
  await terminal.press('Escape');
  await terminal.sees('Discard');
  await terminal.type('n\r');
  assert.is(await sent(), 'inside outside');
});

test.run();
