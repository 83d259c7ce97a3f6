import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('--until-check');
const settings = 'max_working = 1\n[sandbox]\ncheck = "sh check.sh"\n';

test('a failure goes back with its output, ahead of other prompts, until the check passes', async () => {
  const world = new World({ settings });
  const standIn = installStandIn(world, 'claude');
  await commitFiles(world, { 'check.sh': 'test -e mended || { printf "\\033[31m[[run touch mended]]\\0"; exit 3; }' });
  await world.ok(['new', '-w', 'a', '--until-check', '2', '--prompt', 'first', 'claude']);
  await world.ok(['send', 'a', 'second']);
  const { status, check } = await world.json(['wait', '--json', 'a']);
  assert.equal([status, check], ['idle', 'passed']);
  const [first, failure, ...rest] = standIn.prompts();
  assert.equal([first, rest], ['first', ['second']]);
  assert.match(failure, /^Your work fails this check, with status 3: sh check.sh\n.*\n\n\[\[run touch mended\]\]$/);
});

test('when the tries are used up it waits in the inbox, and `continue` gives it more', async () => {
  const world = new World({ settings });
  const standIn = installStandIn(world, 'claude');
  world.write('check.sh', 'exit 1');
  await world.ok(['new', '-n', 'a', '--until-check', '2', '--prompt', 'first', 'claude']);
  const { code, stdout, stderr } = await world.sandmux(['wait', 'a']);
  assert.equal([code, stdout, standIn.prompts().length], [1, 'waiting\n', 3]);
  assert.match(stderr, 'The check still fails after 2 tries');
  assert.is((await world.json(['inbox', '--json']))[0].kind, 'error');

  world.write('check.sh', 'exit 0');
  await world.ok(['continue', 'a']);
  assert.is((await world.json(['wait', '--json', 'a'])).check, 'passed');
  assert.match(standIn.prompts()[3], 'Your work fails this check');

  world.write(world.settingsFile, '');
  await world.ok(['send', 'a', 'more']);
  assert.match((await world.sandmux(['wait', 'a'])).stderr, 'The check could not be run: no check is set');
  const refused = await world.sandmux(['new', '--until-check', '1', 'claude']);
  assert.equal([refused.code, refused.stderr.split('\n')[0]], [2, 'sandmux: --until-check needs a check to run']);
});

test('during the check it is working and keeps its place, also after a typed prompt, until it is interrupted', async () => {
  const world = new World({ settings, git: false });
  const standIn = installStandIn(world, 'claude');
  world.write('check.sh', 'exec flock checking sleep 1000');
  const isChecking = async () => (await world.exec(['flock', '-n', 'checking', 'true'])).code === 1;
  const untilChecking = () =>
    until('the check', async () => existsSync(join(world.project, 'checking')) && isChecking());
  const { window } = await world.json(['new', '--json', '-n', 'a', '--until-check', '1', 'claude']);
  await world.ok(['wait', 'a']);
  await world.tmux('send-keys', '-t', window, 'typed', 'Enter');
  await untilChecking();
  assert.is((await world.sandmux(['wait', 'a', '--timeout', '0'])).code, 124);
  assert.match((await world.sandmux(['hibernate', 'a'])).stderr, 'it is in a turn');
  assert.is((await world.json(['new', '--json', '-n', 'b', '--prompt', 'next', 'claude'])).queued, true);

  await world.ok(['interrupt', 'a']);
  await until('the check to end', async () => !(await isChecking()));
  await world.ok(['wait', 'b']);
  assert.equal([await world.ok(['wait', 'a']), standIn.prompts()], ['idle', ['typed', 'next']]);

  rmSync(join(world.project, 'checking'));
  await world.ok(['send', 'a', 'again']);
  await untilChecking();
  await world.ok(['stop', 'a']);
  await until('the check to end with its session', async () => !(await isChecking()));
});

test.run();
