import * as assert from 'uvu/assert';
import { tests, until } from '../../fixtures/harness/index.ts';
import { firstRunFiles } from '../../fixtures/model-server/index.ts';
import { talkingWorld } from '../../fixtures/model-server/talk.ts';

const test = tests("copies of the real agents' conversations");
const CODEX = 'codex -c "openai_base_url=\\"$OPENAI_BASE_URL\\"" exec';
/** Each conversation is the agent's own fork of another, whose id is in `$1`. */
const OUTSIDE = {
  claude: { begin: 'claude -p', fork: 'claude -p --resume $1 --fork-session', history: '.claude/projects' },
  codex: { begin: CODEX, fork: `${CODEX} fork $1`, history: '.codex/sessions' },
};

for (const [agent, { begin, fork, history }] of Object.entries(OUTSIDE)) {
  test(`${agent}: an adopted conversation and its fork each go their own way`, async () => {
    const { world, talk } = await talkingWorld();
    for (const [path, text] of Object.entries(firstRunFiles(world.project))) world.write(`../${path}`, text);
    const usersFiles = (): Promise<string> => world.sh(`find ~/${history} -type f -exec sha256sum {} + | sort`);
    const ids = async (): Promise<string[]> => (await usersFiles()).match(/[\da-f-]{36}(?=\.jsonl)/g) ?? [];
    await world.sh(`${begin} parent`);
    const [parent] = await ids();
    await world.sh(`set -- ${parent}; ${fork} child`);
    const id = (await ids()).find((other) => other !== parent) ?? '';
    const before = await usersFiles();

    await world.ok(['new', '-n', 'a', '-w', 'a', '--adopt', id, agent]);
    const write = '[[run echo one > note]]';
    assert.equal((await talk('a', write))?.prompts, ['parent', 'child', write]);
    await world.ok(['fork', 'a', 'b', '--prompt', 'in the fork']);
    assert.equal((await talk('a', 'in the original'))?.prompts, ['parent', 'child', write, 'in the original']);
    assert.is(await world.ok(['wait', 'b', '--timeout', '60']), 'idle');

    await world.ok(['rm', '--force', 'a']);
    await world.ok(['stop', 'b']);
    await world.sh(`grep -rlZ 'in the original' ${world.dataDir}/homes/*/home/${history} | xargs -0 rm`);
    await world.ok(['restart', 'b']);
    const append = '[[run echo two >> note]]';
    assert.equal((await talk('b', append))?.prompts, ['parent', 'child', write, 'in the fork', append]);
    const dir = (await world.session('b'))?.dir;
    await until("the fork's own file", () => world.read(`${dir}/note`) === 'one\ntwo\n');
    assert.match(await world.logs('b'), /^> parent\n\nMock reply 1.\n\n> child/);
    assert.is(await usersFiles(), before);
  });
}

test.run();
