import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { addSshSite } from '../../../fixtures/sshd/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('max_working with a site');

test.asRoot('sessions here and at a site share the places, and start in order', async () => {
  const world = new World({ settings: 'max_working = 1\n' });
  const host = await addSshSite(world);
  const [near, far] = [installStandIn(world, 'claude'), installStandIn(host.world, 'claude')];
  const start = (name: string, prompt: string, ...flags: string[]) =>
    world.json(['new', '--json', ...flags, '-n', name, '--prompt', prompt, 'claude']).then(({ queued }) => queued);
  const on = ['--on', 'big'];

  assert.is(await start('first', 'one [[hold /tmp/go]]', ...on), false);
  assert.is(await start('dropped', 'never', ...on), true);
  assert.is(await start('second', 'two [[hold go]]'), true);
  assert.is(await start('third', 'three', ...on), true);
  await world.ok(['send', 'third', 'four']);
  await world.ok(['stop', 'dropped']);
  assert.is((await world.session('dropped'))?.status, 'stopped');

  await world.ok(['shell', 'first', 'touch', '/tmp/go']);
  await until('the local turn', () => near.prompts().length === 1);
  const third = await world.session('third');
  assert.equal([third?.queued, third?.status, third?.reachable], [true, 'starting', true]);
  world.write('go', '');
  assert.is(await world.ok(['wait', 'third']), 'idle');
  assert.equal(far.prompts().slice(1), ['three', 'four']);
  await world.ok(['rm', 'dropped']);
});

test.run();
