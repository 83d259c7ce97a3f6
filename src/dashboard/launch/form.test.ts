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

test('a worktree takes the name as its branch, and needs one or the other', () => {
  const form = formWith('');
  form.worktree.step(1);
  assert.throws(() => form.request(), /needs a branch/);
  form.name.insert('api');
  assert.is(form.request().worktree, 'api');
});

test('a command is split into words, unless it needs a shell', () => {
  assert.equal(splitCommand(`claude --model 'a b' c\\ d`), ['claude', '--model', 'a b', 'c d']);
  for (const text of ['a | b', 'a && b', 'echo $HOME', 'A=1 b', 'ls *.ts', 'ls ~', 'echo "open', 'a > b']) {
    assert.equal(splitCommand(text), ['sh', '-c', text]);
  }
  assert.throws(() => splitCommand(' '), /no command/);
});

test.run();
