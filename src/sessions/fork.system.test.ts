import * as assert from 'uvu/assert';
import { tests, until } from '../../fixtures/harness/index.ts';
import { firstRunFiles } from '../../fixtures/model-server/index.ts';
import { talkingWorld } from '../../fixtures/model-server/talk.ts';

const test = tests("copies of the real agents' conversations");
const OUTSIDE = {
  claude: { command: 'claude -p', history: '.claude/projects' },
  codex: { command: 'codex -c "openai_base_url=\\"$OPENAI_BASE_URL\\"" exec', history: '.codex/sessions' },
};

for (const [agent, { command, history }] of Object.entries(OUTSIDE)) {
  test(`${agent}: an adopted conversation and its fork each go their own way`, async () => {
    const { world, talk } = await talkingWorld();
    for (const [path, text] of Object.entries(firstRunFiles(world.project))) world.write(`../${path}`, text);
    await world.sh(`${command} outside`);
    const usersFiles = (): Promise<string> => world.sh(`find ~/${history} -type f -exec sha256sum {} + | sort`);
    const before = await usersFiles();
    const id = /([\da-f-]{36})\.jsonl/.exec(before)?.[1] ?? '';

    await world.ok(['new', '-n', 'a', '-w', 'a', '--adopt', id, agent]);
    const write = '[[run echo one > note]]';
    assert.equal((await talk('a', write))?.prompts, ['outside', write]);
    await world.ok(['fork', 'a', 'b', '--prompt', 'in the fork']);
    assert.equal((await talk('a', 'in the original'))?.prompts, ['outside', write, 'in the original']);
    assert.is(await world.ok(['wait', 'b', '--timeout', '60']), 'idle');

    await world.ok(['rm', '--force', 'a']);
    await world.ok(['stop', 'b']);
    await world.sh(`grep -rlZ 'in the original' ${world.dataDir}/homes/*/home/${history} | xargs -0 rm`);
    await world.ok(['restart', 'b']);
    const append = '[[run echo two >> note]]';
    assert.equal((await talk('b', append))?.prompts, ['outside', write, 'in the fork', append]);
    const dir = (await world.session('b'))?.dir;
    await until("the fork's own file", () => world.read(`${dir}/note`) === 'one\ntwo\n');
    assert.is(await usersFiles(), before);
  });
}

test.run();
