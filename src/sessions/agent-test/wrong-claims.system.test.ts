import { spawn } from 'node:child_process';
import * as assert from 'uvu/assert';
import { tests, until } from '../../../fixtures/harness/index.ts';
import { smallAgentWorld, tryAgent } from '../../../fixtures/model-server/trials.ts';

const test = tests('agent test, on entries that are wrong on purpose');

/** What a trial could leave: files in the user's home or RAM folder, and processes. */
const leftovers = (world) =>
  world.sh(`find ~/.local "$XDG_RUNTIME_DIR" -mindepth 2 ! -name sandmux 2>/dev/null || true
    ps -eo args | grep -E '[t]mux|[s]upervisor.js|bin/[s]mall' || true`);

const LATER = ['prompt', 'yolo', 'resume', 'failed', 'waiting'];

/** Each entry has several faults, since a trial takes seconds. Every other claim must still pass. */
const ENTRIES = [
  {
    changes: { instruction_args: ['--title', '{text}'], resume_args: ['--title={id}'], waiting_pattern: 'Proceed' },
    mend: { instruction: 'instruction_args', resume: 'resume_args', waiting: 'waiting_pattern' },
  },
  {
    changes: { pass_key_as: 'OTHER_KEY', resume_args: ['--no-such-option={id}'], failed_pattern: '^Error' },
    mend: { key: 'pass_key_as', resume: 'resume_args', failed: 'failed_pattern' },
  },
  {
    changes: { args: ['--twice'], history_dir: '.small/chats', history_file: '{id}.json' },
    mend: { prompt: 'input_pattern', resume: 'history_file' },
  },
  { changes: { yolo_args: ['--verbose'] }, mend: { yolo: 'yolo_args' } },
  {
    changes: { working_pattern: 'esc to interrupt', failed_pattern: '^Mock reply' },
    mend: { working: 'working_pattern', idle: 'failed_pattern' },
    untried: LATER,
  },
  { changes: { working_pattern: 'esc to interrupt' }, mend: { working: 'working_pattern' }, untried: LATER },
  {
    // A dialog that no pattern knows swallows the prompt, so the start must not pass.
    changes: { args: ['--welcome'], waiting_pattern: 'Proceed', input_pattern: undefined },
    mend: { prompt: 'files' },
    untried: ['start', 'instruction', 'key', 'working', 'idle', ...LATER.slice(1)],
  },
];

// Side by side, since a sign that never comes is waited for.
test('each wrong claim fails, with the screen and the key to mend', async () => {
  const outcomes = await Promise.all(
    ENTRIES.map(({ changes }) => tryAgent(smallAgentWorld(changes), 'small', '--timeout', '15')),
  );
  for (const [index, { mend, untried = [] }] of ENTRIES.entries()) {
    const { code, passed, exceptions, findings, text } = outcomes[index];
    const expected = [
      ...Object.keys(mend).map((claim) => [claim, 'failed']),
      ...untried.map((claim) => [claim, 'not tried']),
    ];
    assert.equal([code, passed, exceptions], [1, false, Object.fromEntries(expected)], text);
    for (const { claim, keys, screen } of findings.filter(({ result }) => result === 'failed')) {
      assert.ok(keys.includes(mend[claim]), `${claim}: ${keys}`);
      assert.match(screen.join('\n'), /you:|Allow\?|Node\.js v/, text);
    }
  }
});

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
