import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as assert from 'uvu/assert';
import { afterTest, tests } from '../../fixtures/harness/index.ts';
import { identify, isAlive } from './process-identity.ts';

const test = tests('process identity');

// The `ps` of Linux takes the same options as that of macOS.
for (const platform of ['linux', 'darwin']) {
  test(`${platform}: a process is not taken for another that had its id`, async () => {
    const real = Object.getOwnPropertyDescriptor(process, 'platform');
    afterTest(() => Object.defineProperty(process, 'platform', real));
    Object.defineProperty(process, 'platform', { value: platform });
    const child = spawn('cat');
    const identity = identify(child.pid);
    assert.match(identity.started, platform === 'linux' ? /^[\da-f-]+:\d+$/ : /^\S+-\d\d:\d\d:\d\d-\d{4}$/);
    assert.ok(isAlive(identity));
    assert.not.ok(isAlive({ ...identity, started: `${identity.started}0` }));
    assert.ok(isAlive({ ...identity, started: 'running' }), 'the form that earlier versions stored on macOS');
    child.kill();
    await once(child, 'exit');
    assert.not.ok(isAlive(identity) || isAlive({ ...identity, started: 'running' }));
  });
}

test.run();
