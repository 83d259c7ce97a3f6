import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { addSshSite } from '../../../fixtures/sshd/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('ssh sites');

test.asRoot('a session runs at the site, and is listed, stopped, restarted and removed from here', async () => {
  const world = new World();
  const host = await addSshSite(world);
  const agent = installStandIn(host.world, 'claude');
  await world.ok(['new', '--on', 'big', '-n', 'far', '--prompt', 'hello', 'claude']);
  const session = await world.untilStatus('far', 'idle');
  assert.equal([session.site, session.reachable, session.pid], ['big', true, null]);
  await world.ok(['stop', 'far']);
  assert.is((await world.session('far'))?.status, 'stopped');
  await world.ok(['restart', 'far']);
  await world.untilStatus('far', 'idle');
  await world.ok(['rm', 'far']);
  assert.equal(agent.prompts(), ['hello']);
  assert.equal(await world.json(['list', '--json']), []);
});

test.run();
