import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { stateOf } from '../../../fixtures/hibernation.ts';
import { FAKE_KEYS } from '../../../fixtures/model-server/index.ts';
import { addSshSite } from '../../../fixtures/sshd/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('a site that has lost the keys');

test.asRoot(
  'a rebooted host gets its session back with the cut turn as a failed one, or the cure is named',
  async () => {
    const world = new World({ settings: '[sandbox]\nnetwork = "restricted"\ntimeout = "1h"\n' });
    const host = await addSshSite(world);
    const agent = installStandIn(host.world, 'claude');
    const withKey = { env: { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY } };
    const reboot = () => host.shutDown().then(() => host.boot());
    const notes = (name: string) => world.ok(['list']).then((list) => `${new RegExp(`^${name} .*`, 'm').exec(list)}`);

    // This starts the link, which therefore has no key of its own.
    await world.ok(['new', '--on', 'big', '-n', 'script', 'sh']);
    const first = '[[save {}]] [[hold /never]]';
    const { id } = await world.json(
      ['new', '--json', '--on', 'big', '-n', 'api', '--prompt', first, 'claude'],
      withKey,
    );
    const file = await host.sh(`echo $(find . -type d -path '*/files/${id}')/carried.json`);
    const onDisk = () => JSON.parse(host.world.read(join(host.world.home, file)));
    await until('the turn to begin', () => agent.prompts().length === 1);
    await world.ok(['send', 'api', 'next']);
    await world.ok(['continue', 'api', '--timeout', '2h']);
    await until('some time to be counted', () => onDisk().seconds >= 3);
    await world.ok(['deny', 'api', '*.blocked.test']);
    const allowing = async () => (await world.sandmux(['allow', 'api', 'one.blocked.test'])).stderr;
    const { seconds } = onDisk();
    const waited = world.sandmux(['wait', 'api']);
    await reboot();
    const { code, stdout } = await waited;
    assert.equal([code === 0, stdout.trim()], [false, 'waiting']);
    assert.match(await notes('api'), 'The turn was cut short');
    const { limits, usage } = stateOf(world, id);
    assert.equal([limits.timeoutSeconds, usage.seconds >= Math.floor(seconds)], [7200, true]);
    assert.match(await allowing(), 'a denial wins');
    assert.match(await notes('script'), 'stopped');
    const [began, resumed] = agent
      .events('start')
      .map(({ args = [] }) => /--(session-id|resume)=\S+/.exec(`${args.join(' ')}`));
    assert.is(resumed?.[0], began?.[0].replace('session-id', 'resume'));
    assert.match(await world.ok(['shell', 'api', 'printenv', 'ANTHROPIC_API_KEY']), 'sandmux0');
    await world.ok(['continue', 'api']);
    assert.is(await world.ok(['wait', 'api']), 'idle');
    assert.match(agent.prompts().slice(1).join('|'), /^Your last turn was cut short[^|]*\|next$/);

    // The laptop goes down too, and with it the shell that had the key.
    process.kill(stateOf(world, id).link.pid, 'SIGKILL');
    rmSync(join(world.runtimeDir, 'sandmux'), { recursive: true });
    await reboot();
    await world.untilStatus('api', 'failed');
    assert.match(await notes('api'), 'waits for `sandmux restart`: this machine no longer has a key for claude');
    assert.is(agent.events('start').length, 2);
    await world.ok(['restart', 'api'], withKey);
    assert.is(await world.ok(['wait', 'api']), 'idle');
    assert.is(agent.prompts().length, 3);
    assert.equal([stateOf(world, id).limits.timeoutSeconds, onDisk().hosts ?? [], await allowing()], [3600, [], '']);
  },
);

test.run();
