import { spawn } from 'node:child_process';
import * as assert from 'uvu/assert';
import { tests, until } from '../../../fixtures/harness/index.ts';
import { smallAgentWorld, tryAgent } from '../../../fixtures/model-server/trials.ts';

const test = tests('agent test, on entries that are wrong on purpose');

/** What a trial could leave: files in the user's home or RAM folder, and processes. */
const leftovers = (world) =>
  world.sh(`find ~/.local "$XDG_RUNTIME_DIR" -mindepth 2 ! -name sandmux 2>/dev/null || true
    ps -eo args | grep -E '[t]mux|[s]upervisor.js|bin/[s]mall' || true`);

/** Only a claim whose sign never comes waits this long. */
const BRIEF = ['--timeout', '10'];
const LATER = { yolo: 'not tried', resume: 'not tried', failed: 'not tried', waiting: 'not tried' };

for (const [what, changes, expected, key] of [
  ['instruction', { instruction_args: ['--title', '{text}'] }, {}, 'instruction_args'],
  ['key', { pass_key_as: 'OTHER_KEY' }, {}, 'pass_key_as'],
  ['prompt', { args: ['--twice'] }, {}, 'input_pattern'],
  ['yolo', { yolo_args: ['--verbose'] }, {}, 'yolo_args'],
  ['resume', { resume_args: ['--title={id}'] }, {}, 'resume_args'],
  ['resume', { resume_args: ['--no-such-option={id}'] }, {}, 'resume_args'],
  ['resume', { history_dir: '.small/chats', history_file: '{id}.json' }, {}, 'history_file'],
  ['failed', { failed_pattern: '^Error' }, {}, 'failed_pattern'],
  ['waiting', { waiting_pattern: 'Proceed' }, {}, 'waiting_pattern'],
  ['working', { working_pattern: 'esc to interrupt' }, {}, 'working_pattern'],
  ['idle', { failed_pattern: '^Mock reply' }, { prompt: 'not tried', ...LATER }, 'failed_pattern'],
]) {
  test(`${JSON.stringify(changes)} fails the claim "${what}" and no other`, async () => {
    const { code, passed, exceptions, findings, text } = await tryAgent(smallAgentWorld(changes), 'small', ...BRIEF);
    assert.equal(exceptions, { [what]: 'failed', ...expected }, text);
    assert.equal([code, passed], [1, false]);
    const { keys, screen } = findings.find(({ claim }) => claim === what);
    assert.ok(keys.includes(key), `${keys}`);
    assert.match(screen.join('\n'), /you:|no-such-option/);
  });
}

test('a dialog at the start is shown with the keys to mend, and nothing else passes', async () => {
  const world = smallAgentWorld({ args: ['--welcome'] });
  const { code, stdout, stderr } = await world.sandmux(['agent', 'test', 'small']);
  assert.is(code, 1);
  assert.match(stdout, /it starts with no dialog +FAILED +before any prompt its status was waiting/);
  assert.match(
    stdout,
    /In \[agents\.small\], look at args, env, files.*\nIts screen was:\n\| Allow\? Usage statistics/,
  );
  assert.not.match(stdout, 'passed');
  assert.match(stderr, 'sandmux agent show small');
  assert.is(await leftovers(world), '');
});

test('a dialog that no pattern knows swallows the prompt, and the start does not pass', async () => {
  const world = smallAgentWorld({ args: ['--welcome'], waiting_pattern: undefined, input_pattern: undefined });
  const { exceptions, text } = await tryAgent(world, 'small', ...BRIEF);
  assert.equal([exceptions.start, exceptions.prompt], ['not tried', 'failed'], text);
});

test("a true entry passes, with none of the user's keys or files, and leaves nothing", async () => {
  const world = smallAgentWorld(
    { command: '~/bin/wrapper', env: ['OTHER_TOKEN=secret-of-mine'], passed_variables: ['SMALL_MODE'] },
    { SMALL_KEY: 'secret-of-mine', SMALL_MODE: 'secret-of-mine' },
  );
  world.write('../.config/sandmux/.env', 'SMALL_KEY=secret-of-mine\n');
  world.write('../notes', 'secret-of-mine\n');
  const search = `(env; cat ${world.home}/notes ${world.project}/README.md) | grep -e of-mine -e 'A project' && exit 9`;
  world.write('../bin/wrapper', `#!/bin/sh\n{ ${search}; } 2>/dev/null\nexec small "$@"\n`, 0o755);
  const { code, exceptions, text } = await tryAgent(world, 'small');
  assert.equal([code, exceptions], [0, {}], text);
  assert.is(await leftovers(world), '');
  assert.is(await world.sh('git status --porcelain'), '');
});

test('what an entry does not claim is not passed', async () => {
  const absent = 'yolo_args instruction_args key_variables resume_args working_pattern waiting_pattern failed_pattern';
  const world = smallAgentWorld(Object.fromEntries(absent.split(' ').map((key) => [key, undefined])));
  const { code, exceptions, text } = await tryAgent(world, 'small');
  const unclaimed = ['instruction', 'key', 'working', 'yolo', 'resume', 'failed', 'waiting'];
  assert.equal([code, exceptions], [0, Object.fromEntries(unclaimed.map((claim) => [claim, 'not claimed']))], text);
});

test('a trial that is killed leaves nothing either', async () => {
  const world = smallAgentWorld({ failed_pattern: '^Error' });
  const { cwd, env } = world.spawnOptions();
  const trial = spawn('sandmux', ['agent', 'test', 'small'], { cwd, env, stdio: 'ignore' });
  await until('the agent to run', async () => (await leftovers(world)).includes('bin/small'));
  trial.kill('SIGKILL');
  await until(
    () => leftovers(world),
    async () => (await leftovers(world)) === '',
  );
});

test.run();
