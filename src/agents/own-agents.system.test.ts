import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { turn } from '../../fixtures/hibernation.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const test = tests('agents that the settings define');

const TOOL = `[agents.tool]
command = "tool"
yolo_args = ["--yes"]
instruction_args = ["--system", "{text}"]
model_args = ["--model", "{model}"]
state_dir = ".tool"
session_args = ["--id={id}"]
resume_args = ["--resume={id}"]
working_pattern = "esc to stop"
waiting_pattern = 'Allow\\?'
failed_pattern = '^Error: (.*)'
input_pattern = '^you: ?'
sent_pattern = '^prompt: '
`;

test('a new agent has status, the queue, a lasting home, hibernation and resume', async () => {
  const world = new World({ settings: `default_agent = "tool"\n${TOOL}` });
  const standIn = installStandIn(world, 'tool');
  world.write('error', 'out of credit');
  await world.ok(['new', '-n', 'api', '--model', 'big', '--instruction', 'Be brief.', '--prompt', '[[ask Go on]]']);
  await world.ok(['send', 'api', '[[run echo kept > ~/.tool/state]] [[fail error]]']);
  await world.untilStatus('api', 'waiting');
  const { window } = await world.session('api');
  await world.tmux('send-keys', '-t', window, 'y');
  await until('the error in the inbox', async () => (await world.ok(['inbox'])).includes('out of credit'));
  await world.sh('rm error');
  await world.ok(['continue', 'api']);
  await world.ok(['wait', 'api']);

  // A session that sleeps keeps the entry that it was started with.
  world.write(world.settingsFile, '');
  await world.ok(['hibernate', 'api']);
  await turn(world, 'awake');
  world.write(world.settingsFile, TOOL);
  await world.ok(['restart', 'api']);
  await turn(world, '[[run echo "was $(cat ~/.tool/state)"]]');
  await world.untilLogs('api', 'was kept');

  const [first, ...later] = standIn.events('start').map(({ args }) => args.join(' '));
  const id = /--id=(\S+)/.exec(first)?.[1];
  assert.is(first, `--model big --id=${id} --yes --system Be brief.`);
  assert.is(later.length, 2);
  for (const args of later) assert.equal(args.split(' ').sort(), first.replace('--id', '--resume').split(' ').sort());
  assert.equal(standIn.events('stray'), []);
});

test('an agent that can only resume its latest conversation says so, and does not hibernate', async () => {
  const world = new World({ settings: TOOL.replace(/^session_args.*\n.*/m, 'resume_args = ["--continue"]') });
  installStandIn(world, 'tool');
  await world.ok(['new', '-n', 'api', 'tool']);
  await turn(world, 'one');
  assert.match((await world.sandmux(['hibernate', 'api'])).stderr, "could wake in another session's conversation");
  assert.match((await world.sandmux(['restart', 'api'])).stderr, 'latest conversation');
});

test('without a working pattern the status follows its output, and no pattern holds the supervisor up', async () => {
  const world = new World({ settings: `[agents.tool]\ncommand = "tool"\nwaiting_pattern = '(a+)+$'\n` });
  const standIn = installStandIn(world, 'tool');
  await world.ok(['new', '-n', 'api', 'tool']);
  await turn(world, `[[say ${'a'.repeat(50)}!]]`);
  await turn(world, 'second');
  assert.is(standIn.prompts().at(-1), 'second');
});

test('login saves what the flow of a new agent writes, and a session gets it hidden', async () => {
  const entry = 'state_dir = ".tool"\nlogin_args = ["login"]\ncredential_files = [".tool/auth.json"]';
  const world = new World({ settings: `[agents.tool]\ncommand = "tool"\nmodel_hosts = ["a.test"]\n${entry}` });
  const signIn = `printf '{"access_token":"real-%s"}' token-of-the-user > ~/.tool/auth.json`;
  world.program('tool', `if [ "$1" = login ]; then ${signIn}; else cat ~/.tool/auth.json; fi`);
  await (await world.terminal(['sh', '-c', 'sandmux login tool; read x'])).sees("Saved tool's sign-in");
  assert.match(await world.ok(['run', 'tool']), /"access_token": ?"(?!real-token)./);
  assert.match(await world.ok(['logout', 'tool']), 'Forgot');
});

for (const [base, path, ask] of [
  ['claude', '', ['-p', 'hello']],
  ['codex', '/v1', ['exec', 'hello']],
  ['gemini', '', ['-p', 'hello']],
]) {
  test(`${base} on another provider sends that provider's key, which it never sees`, async () => {
    const model = await startModelServer();
    const settings = `[agents.other]\nextends = "${base}"\nbase_url = "${model.url}${path}"\nkey_variables = ["OTHER_KEY"]`;
    const env = { OTHER_KEY: 'the-other-key', ANTHROPIC_API_KEY: 'the-usual-key', OPENAI_API_KEY: 'the-usual-key' };
    const world = new World({ realAgents: true, settings, env });
    assert.match(await world.ok(['run', '--model', 'other-model', 'other', ...ask]), 'Mock reply');
    const { headers, body, path: asked } = await model.untilTurn('hello');
    assert.match(headers.authorization ?? headers['x-goog-api-key'], /^(Bearer )?the-other-key$/);
    assert.match(JSON.parse(body).model ?? asked, 'other-model');
    assert.not.match(JSON.stringify(model.requests), 'usual-key');
    assert.not.match(await world.ok(['plan', '--json', 'other']), /the-(other|usual)-key/);
    assert.not.match(await world.ok(['run', '--shell', 'other'], { input: 'env' }), /the-(other|usual)-key/);
  });
}

test('Claude on another provider starts with no dialog, and resumes with its model', async () => {
  const model = await startModelServer();
  const settings = `[agents.other]\nextends = "claude"\nbase_url = "${model.url}"\nkey_variables = ["OTHER_KEY"]`;
  const world = new World({ realAgents: true, settings, env: { OTHER_KEY: 'the-other-key' } });
  await world.ok(['new', '-n', 'api', '--model', 'other-model', 'other']);
  await turn(world, 'one');
  await world.ok(['restart', 'api']);
  await turn(world, 'two');
  const { prompts, body } = await model.untilTurn('two');
  assert.equal([prompts, JSON.parse(body).model], [['one', 'two'], 'other-model']);
  assert.match(await world.ok(['answer', 'api']), 'Mock reply');
});

test.run();
