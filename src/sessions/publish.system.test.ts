import * as assert from 'uvu/assert';
import { engineWorld } from '../../fixtures/engines/index.ts';
import { tests, until, World } from '../../fixtures/harness/index.ts';

const test = tests('publishing a port of a running session');
const SERVER = `require('http').createServer((_, response) => response.end('inside')).listen(3000, 'localhost')`;

function get(url: string): Promise<string | undefined> {
  return fetch(url).then(
    (response) => response.text(),
    () => undefined,
  );
}

for (const kind of ['bwrap', 'rootless-podman', 'docker'] as const) {
  test.asRoot(`${kind}: the port is reached from then on, also after a restart`, async () => {
    const world = kind === 'bwrap' ? new World({ user: 'ordinary' }) : await engineWorld(kind);
    await world.ok(['new', '-n', 'a', 'node', '-e', SERVER]);
    assert.is(await get('http://localhost:3000'), undefined);
    const urls = await Promise.all([1, 2].map(() => world.ok(['publish', 'a', '3000'])));
    assert.equal(urls, ['http://localhost:3000', 'http://localhost:3000']);
    assert.is(await until('an answer', () => get('http://localhost:3000')), 'inside');
    await world.ok(['restart', 'a']);
    assert.equal((await world.session('a'))?.ports, [{ sandbox: 3000, host: 3000 }]);
    assert.is(await until('an answer', () => get('http://localhost:3000')), 'inside');
    await world.ok(['stop', 'a']);
    assert.is(await get('http://localhost:3000'), undefined);
  });
}

test('a bad port, a host port and a stopped session are refused', async () => {
  const world = new World({ settings: '[sandbox]\nhost_ports = [5432]\n' });
  const refusal = async (port: string): Promise<string> => {
    const { code, stderr } = await world.sandmux(['publish', 'a', port]);
    return `${code} ${stderr}`;
  };
  await world.ok(['new', '-n', 'a', 'cat']);
  assert.match(await refusal('80:3000'), /^2 .*not a port/);
  assert.match(await refusal('5432'), /^1 .*leads to the host/);
  await world.ok(['restart', 'a']);
  await world.ok(['stop', 'a']);
  assert.match(await refusal('3000'), /^1 .*not running/);
});

test.run();
