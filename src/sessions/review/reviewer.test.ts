import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, describeFiles, replying, workOn } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('review');

async function say(world, name, prompt) {
  await world.ok(['send', name, prompt]);
  await world.ok(['wait', name, '--for', 'idle']);
}

test('a reviewer gets the task and the diff, works in a copy, and its findings reach a stopped author', async () => {
  const world = new World({ settings: '[sandbox]\nruntime = "host"\ncheck = "sh test.sh"\n' });
  const agent = installStandIn(world, 'claude', 'codex');
  await commitFiles(world, { 'test.sh': 'echo "tested $(cat greeting)" | tee report' });
  const { dir } = await world.json(['new', '--json', '-w', 'a', '--prompt', 'Add a greeting', 'codex']);
  await world.ok(['wait', 'a', '--for', 'idle']);
  assert.match((await world.sandmux(['review', 'a'])).stderr, 'a has no changes to review');
  await say(world, 'a', '[[run echo helo > greeting]]');
  await world.ok(['stop', 'a']);
  const typo = await world.sandmux(['review', 'a', '--agent', 'clade']);
  assert.equal([typo.code, /Did you mean "claude"/.test(typo.stderr)], [2, true], typo.stderr);
  assert.match((await world.sandmux(['review', '--send', 'a'])).stderr, 'nobody has reviewed a');

  const settings = world.read(world.settingsFile);
  world.write(world.settingsFile, `${settings}[profiles.inspect]\nworkspace = "read-write"\n`);
  assert.match((await world.sandmux(['review', 'a'])).stderr, 'a reviewer could change the work');
  world.write(world.settingsFile, settings);

  const before = describeFiles(dir);
  assert.is(await world.ok(['review', 'a', '--agent', 'claude']), 'a-review');
  const prompt = await until('the request', () => agent.prompts().find((text) => text.startsWith('Review')));
  assert.match(prompt, /with: sh test.sh[^]*Add a greeting[^]*\+\+\+ b\/greeting[^]*\+helo/);
  await say(
    world,
    'a-review',
    `[[run sh test.sh; rm greeting; git commit -am x]] ${replying('greeting:1 has a typo')}`,
  );
  assert.match(await world.logs('a-review'), 'tested helo');
  assert.equal([describeFiles(dir), await world.sh('git log -1 --format=%s a')], [before, 'Files']);
  assert.match((await world.sandmux(['commit', 'a-review'])).stderr, 'has no work of its own');

  assert.is(await world.ok(['review', '--send', 'a']), 'Sent the findings of a-review to a.');
  await until('the findings', () =>
    agent.prompts().some((text) => /^Another[^]*\n\ngreeting:1 has a typo$/.test(text)),
  );
  await world.ok(['wait', 'a', '--for', 'idle']);
  await world.ok(['merge', '--rm', 'a']);
  assert.match((await world.sandmux(['review', '--send', 'a-review'])).stderr, 'has been removed');
  await world.ok(['rm', 'a-review']);
});

test('of a diff that is too long, a reviewer gets the names and the files that fit', async () => {
  const world = new World();
  const agent = installStandIn(world, 'claude');
  await workOn(world, 'a', 'seq 100000 > long; echo brief > short');
  await world.ok(['review', 'a']);
  const prompt = await until('the request', () => agent.prompts()[0]);
  assert.match(prompt, /^[^]{0,900}- long \(added\)\n- short \(added\)[^]{0,200}\+brief$/);
});

test('commits are described by the task and the replies, and a squash by all of them', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const task = 'please add a greeting. It must be polite.';
  const { dir } = await world.json(['new', '--json', '-w', 'a', '--prompt', task, 'claude']);
  const commit = async () => {
    await world.ok(['commit', 'a']);
    return world.sh('git log -1 --format=%B a');
  };
  await say(world, 'a', replying('In which language?'));
  await say(world, 'a', `[[run touch one]] ${replying('The greeting is in `one`.\n\nShall I go on?', 'Write')}`);
  await say(world, 'a', replying('Mended the typo.'));
  const first = `Add a greeting\n\nTask: ${task}\n\nThe greeting is in \`one\`.\n\nMended the typo.`;
  assert.is(await commit(), first);
  await say(world, 'a', `[[run touch two]] ${replying('I translated it.')}`);
  assert.is(await commit(), 'Translated it');
  world.write(join(dir, 'three'), '');
  await world.ok(['merge', '--squash', 'a']);
  assert.is(await world.sh('git log -1 --format=%B'), `${first}\n\n- Translated it\n- More work on a`);
});

test.run();
