import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { Form, splitCommand } from './form.ts';

const test = tests('new-session form');

function formWith(settings) {
  const world = new World({ git: false, settings });
  return new Form(world.env, world.project);
}

test('what was not chosen is left to the settings', () => {
  const form = formWith('default_agent = "codex"\n');
  assert.is(form.agent.value, 'codex');
  assert.equal(JSON.parse(JSON.stringify(form.request())), { command: [], dir: form.cwd });
});

test('a profile that runs on the host shows so, and choosing the sandbox overrides it', () => {
  const form = formWith('[profiles.bare]\nruntime = "host"\n');
  form.profile.type('bare');
  assert.is(form.runtime.value, 'host');
  form.runtime.type('s');
  assert.is(form.request().runtime, 'auto');
});

test('a worktree takes the name as its branch, or else makes one up from the prompt', () => {
  const form = formWith('');
  form.worktree.step(1);
  form.prompt.insert('Fix the "login" page');
  assert.match(form.request().worktree, /^fix-the-login-[\da-f]{4}$/);
  form.name.insert('api');
  assert.is(form.request().worktree, 'api');
});

test("the choices come back in their own project, each agent's model with that agent", () => {
  const world = new World();
  world.write('src/app.ts', '');
  const first = new Form(world.env, world.project);
  first.agent.type('codex');
  first.profile.type('coding');
  for (const [field, text] of Object.entries({
    model: 'gpt-5',
    untilCheck: '3',
    count: '2',
    name: 'a',
    prompt: 'Go',
  })) {
    first[field].insert(text);
  }
  first.remember();
  const form = new Form(world.env, world.home);
  assert.equal([form.agent.value, form.model.text], ['claude', '']);
  form.dir.text = '~/project/src';
  form.readSettings();
  assert.equal(JSON.parse(JSON.stringify(form.request())), {
    ...{ command: ['codex'], dir: `${world.project}/src`, profile: 'coding', model: 'gpt-5', untilCheck: 3 },
  });
  assert.is(form.group(), undefined);
  assert.is(form.rows.find(({ field }) => field === form.untilCheck).hidden, false);
  form.agent.type('claude');
  assert.is(form.request().model, undefined);
});

test('neither the host, nor a profile that is gone, nor a damaged file decides the next launch', () => {
  const world = new World({ git: false, settings: '[profiles.bare]\nruntime = "host"\n[profiles.old]\n' });
  const after = (field, choice) => {
    const form = new Form(world.env, world.project);
    form[field].type(choice);
    form.remember();
    return new Form(world.env, world.project);
  };
  assert.is(after('runtime', 'host').runtime.value, 'sandbox');
  assert.is(after('profile', 'bare').runtime.value, 'sandbox');
  assert.is(after('profile', 'old').profile.value, 'old');
  world.write(world.settingsFile, '');
  assert.is(new Form(world.env, world.project).request().profile, undefined);
  world.write(`${world.stateDir}/form.json`, '{"version":1,"projects":7}');
  assert.is(after('agent', 'vibe').agent.value, 'vibe');
});

test('more agents or a count make a group, and a slip in either is named', () => {
  const form = formWith('');
  form.count.insert('1');
  assert.is(form.group(), undefined);
  form.rivals.insert('Codex, claude gemini');
  assert.equal(form.group(), { count: undefined, each: ['claude', 'codex', 'gemini'] });
  form.rivals.text = 'codx';
  assert.throws(() => form.group(), /"codx" is no agent/);
  form.count.text = 'two';
  assert.throws(() => form.group(), /Count is "two"/);
});

test('a command is split into words, unless it needs a shell', () => {
  assert.equal(splitCommand(`claude --model 'a b' c\\ d`), ['claude', '--model', 'a b', 'c d']);
  for (const text of ['a | b', 'a && b', 'echo $HOME', 'A=1 b', 'ls *.ts', 'ls ~', 'echo "open', 'a > b']) {
    assert.equal(splitCommand(text), ['sh', '-c', text]);
  }
  assert.throws(() => splitCommand(' '), /no command/);
});

test.run();
