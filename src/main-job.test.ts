import * as assert from 'uvu/assert';
import { tests, until, World } from '../fixtures/harness/index.ts';
import { startModelServer } from '../fixtures/model-server/index.ts';

const test = tests('the main job');
const INSTRUCTION = '- Say "hi" to $USER\'s `shell` \\n #{pane_id} #(true);\ntrue 😀';

test('by keys: an instruction from Settings reaches real Claude Code and Codex, and Gemini says it cannot', async () => {
  const model = await startModelServer();
  const world = new World({ realAgents: true, env: model.env });
  const terminal = await world.dashboard({ columns: 120, rows: 40 });

  await terminal.press('s', 'Enter');
  await terminal.sees('Ctrl-S save');
  await terminal.paste(INSTRUCTION);
  await terminal.press('C-s');
  await terminal.sees('Saved custom_instruction');
  await terminal.press('Escape');
  await terminal.sees('quit');

  const start = async (...choice) => {
    await terminal.press('n');
    await terminal.sees('New session');
    await terminal.press(...choice, 'Enter');
  };
  await start();
  await terminal.sees(/claude .*idle/);
  await start('Right');
  await terminal.sees(/codex .*idle/);

  for (const [key, agent, banner] of [
    ['1', 'claude', 'Claude Code v'],
    ['2', 'codex', 'OpenAI Codex'],
  ]) {
    await terminal.press(key, 'Enter');
    await terminal.sees(new RegExp(`${agent}\\*`));
    await terminal.sees(banner);
    await terminal.paste(`hello from ${agent}`);
    await terminal.sees(`hello from ${agent}`);
    await terminal.press('Enter');
    const turn = await model.untilTurn(`hello from ${agent}`);
    assert.ok(turn.system.includes(INSTRUCTION), `${agent} got the instruction`);
    await terminal.sees('Mock reply 1.');
    await terminal.press('C-b', '0');
    await terminal.sees('quit');
  }

  // The form starts at codex, the last choice.
  await start('Right');
  await terminal.sees('gemini cannot take a custom instruction');
  assert.is(await world.session('gemini'), undefined);
  await terminal.press('Enter');
  await terminal.sees(/gemini .*idle/);

  // The sessions outlive the dashboard and the terminal, and a new dashboard finds them.
  await terminal.press('q');
  await terminal.sees('[exit 0]');
  await terminal.close();
  const again = await world.dashboard();
  await again.sees('3 idle');
  await until('three windows', async () => (await world.tmux('list-windows', '-a')).match(/○/g)?.length === 3);
});

test.run();
