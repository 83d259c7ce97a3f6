import * as assert from 'uvu/assert';
import { engineWorld } from '../../../fixtures/engines/index.ts';
import { tests } from '../../../fixtures/harness/index.ts';
import { FAKE_KEYS, startModelServer } from '../../../fixtures/model-server/index.ts';

const test = tests('real agents in containers');

const INSTRUCTION = `Say "it's $HOME", \`twice\` \\ 😀\nSecond line.`;

test.asRoot(
  'from the dashboard, Claude Code under Podman and Codex under Docker get the instruction and answer',
  async () => {
    const model = await startModelServer();
    const { DOCKER_HOST } = (await engineWorld('docker')).env;
    const world = await engineWorld('rootless-podman', {
      env: { ...model.env, DOCKER_HOST },
      settings: `${model.settings}network = "restricted"\ncustom_instruction = ${JSON.stringify(INSTRUCTION)}\n`,
    });
    const terminal = await world.dashboard({ columns: 140, rows: 40 });
    for (const [agent, runtime] of [
      ['claude', 'podman'],
      ['codex', 'docker'],
    ]) {
      await terminal.type(`n${agent}\t\t\t${runtime}\r`);
      await terminal.sees(new RegExp(`${agent} +○ idle .* ${runtime}`));
      await terminal.press('Enter');
      await terminal.stopsSeeing('○ idle');
      await terminal.paste(
        `hello ${agent} ${model.script({ run: 'echo "$HOME" > where' }, { say: `${runtime} answers` })}`,
      );
      await terminal.sees(`hello ${agent}`);
      await terminal.press('Enter');
      await terminal.sees(`${runtime} answers`);
      const turn = await model.untilTurn(`hello ${agent}`);
      assert.ok(turn.system.includes(INSTRUCTION));
      assert.match(JSON.stringify(turn.body), 'sandbox-container');
      assert.match(
        JSON.stringify(turn.headers),
        agent === 'claude' ? FAKE_KEYS.ANTHROPIC_API_KEY : FAKE_KEYS.OPENAI_API_KEY,
      );
      assert.is(await world.sh('cat where; rm where'), '/home/iteron');
      await terminal.press('C-b', 'l');
      await terminal.sees('quit');
    }

    await terminal.press('t');
    await terminal.sees(/\$ *$/m);
    await terminal.type('echo "beside $(ps -eo comm= | grep -m 1 -x codex)"\r');
    await terminal.sees('beside codex');
    await world.ok(['stop', '--all']);
    assert.is((await world.exec(['grep', '-rlD', 'skip', 'key-for-tests', world.root])).stdout, '');
  },
);

test.run();
