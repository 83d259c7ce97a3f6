import * as assert from 'uvu/assert';
import { tests } from '../../../../fixtures/harness/index.ts';
import { REMOTE_ADDRESS } from '../../../../fixtures/network/internet.ts';
import { online, SETTINGS } from '../../../../fixtures/network/online-world.ts';
import { serveTcp } from '../../../../fixtures/network/servers.ts';

const test = tests('pip and ssh behind the proxy');

test('pip downloads a package, and is told why it cannot from another host', async () => {
  const { world, run } = await online();
  world.write('../tiny-1.0.dist-info/METADATA', 'Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n');
  world.write('../tiny-1.0.dist-info/WHEEL', 'Wheel-Version: 1.0\nTag: py3-none-any\n');
  const wheel = 'tiny-1.0-py3-none-any.whl';
  world.write('../served/tiny/index.html', `<a href="/${wheel}">${wheel}</a>`);
  await world.sh(`cd .. && python3 -m zipfile -c served/${wheel} tiny-1.0.dist-info`);
  const pip = (host) =>
    run(
      'coding',
      'python3',
      '-m',
      'pip',
      '--isolated',
      'download',
      '--retries=1',
      '--cert=ca.pem',
      '-i',
      `https://${host}`,
      'tiny',
    );
  assert.match((await pip('pypi.test')).stdout, 'Successfully downloaded tiny');
  assert.match((await pip('other.test')).stderr, 'sandmux blocked other.test');
});

test("git's ssh reaches a server once port 22 is allowed", async () => {
  const { world, run } = await online(`${SETTINGS}[profiles.ssh]\nallowed_ports = [22]\n`);
  let heard = '';
  const greet = (socket) =>
    socket.on('data', (data) => (heard += data).includes('curve25519') && socket.end()).write('SSH-2.0-Mock\r\n');
  await serveTcp(greet, REMOTE_ADDRESS, 22);
  assert.match((await run('default', 'git', 'ls-remote', 'git@git.test:repo')).stderr, 'sandmux blocked git.test:22');
  assert.is(heard, '');
  await world.sandmux(['run', '-p', 'ssh', 'git', 'ls-remote', 'git@git.test:repo']);
  // ssh offers its key exchanges only after it has read the server's greeting.
  assert.match(heard, /^SSH-2\.0-OpenSSH.*curve25519/s);
});

test.run();
