import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { serveHttp } from '../../../../fixtures/network/servers.ts';

const test = tests('host ports and published ports');

for (const profile of ['default', 'batch', 'research']) {
  test(`under ${profile} a host port is reached`, async () => {
    const serve = () => serveHttp((_request, response) => response.end('database'));
    const [shared, other] = [await serve(), await serve()];
    const world = new World({ user: 'ordinary', settings: `[sandbox]\nhost_ports = [${shared}]\n` });
    const script = `curl -s localhost:${shared}; curl -so /dev/null localhost:${other}; echo " $?"`;
    assert.is(await world.ok(['run', '-p', profile, 'sh', '-c', script]), `database ${profile === 'research' ? 0 : 7}`);
  });
}

test('two sessions both publish 3000, and their ports are freed when they stop', async () => {
  const world = new World();
  const get = (port) =>
    fetch(`http://127.0.0.1:${port}`).then(
      (response) => response.text(),
      () => undefined,
    );
  const ports = [];
  for (const [name, address] of [
    ['one', '127.0.0.1'],
    ['two', 'localhost'],
  ]) {
    const server = `require('http').createServer((_, response) => response.end('${name}')).listen(3000, '${address}')`;
    const session = await world.json(['new', '--json', '-n', name, '--publish', '3000', 'node', '-e', server]);
    assert.is(session.ports[0].sandbox, 3000);
    ports.push(session.ports[0].host);
    assert.is(await until(`${name} to answer`, () => get(session.ports[0].host)), name);
  }
  assert.is(ports[0], 3000);
  await world.ok(['stop', '--all']);
  assert.equal(await Promise.all(ports.map(get)), [undefined, undefined]);
});

test('a port cannot be both published and a host port', async () => {
  const world = new World({ settings: '[sandbox]\nhost_ports = [3000]\n' });
  const { code, stderr } = await world.sandmux(['plan', '--publish', '3000', 'true']);
  assert.is(code, 2);
  assert.match(stderr, 'port 3000 cannot be published');
});

test.run();
