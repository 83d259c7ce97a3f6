import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import * as assert from 'uvu/assert';
import { tests } from '../../../../fixtures/harness/index.ts';
import { REMOTE_ADDRESS, remoteIdentity } from '../../../../fixtures/network/internet.ts';
import { online } from '../../../../fixtures/network/online-world.ts';
import { listen } from '../../../../fixtures/network/servers.ts';

const test = tests('programs behind the proxy');

test('git clones over https under restricted, and fails clearly under denied', async () => {
  const { world, run } = await online();
  await world.sh('git clone -q --bare . ../served/repo.git && git -C ../served/repo.git update-server-info');
  const refused = await run('batch', 'git', 'clone', 'https://git.test/repo.git', 'copy');
  assert.is(refused.code, 128);
  assert.match(refused.stderr, 'the denied network of profile batch blocked git.test');
  const cloned = await run('coding', 'git', 'clone', 'https://git.test/repo.git', 'copy');
  assert.is(cloned.code, 0, cloned.stderr);
  assert.is(world.read('copy/README.md'), 'A project.\n');
});

test("npm installs from the user's registry under restricted, and fails clearly under denied", async () => {
  const { world, run } = await online();
  const manifest = { name: 'tiny', version: '1.0.0' };
  world.write('../package/package.json', JSON.stringify(manifest));
  await world.sh('tar -C .. -czf ../served/tiny.tgz package');
  const versions = { '1.0.0': { ...manifest, dist: { tarball: 'https://registry.test/tiny.tgz' } } };
  world.write('../served/tiny', JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions }));
  world.write('package.json', '{}');
  world.write('.npmrc', 'audit=false\nupdate-notifier=false\n');

  const refused = await run('batch', 'npm', 'install', 'tiny');
  assert.is(refused.code, 1);
  assert.match(refused.stderr, /403 sandmux blocked registry\.test: this sandbox has network = "denied"/);
  const installed = await run('coding', 'npm', 'install', 'tiny');
  assert.is(installed.code, 0, installed.stderr);
  assert.equal(JSON.parse(world.read('node_modules/tiny/package.json')), manifest);
});

test("Node's fetch reaches an allowed host and its own loopback, and says why it fails elsewhere", async () => {
  const { run } = await online();
  const script = `
    const own = require('http').createServer((_, response) => response.end('own\\n')).listen(3000).unref();
    const get = (url) => fetch(url).then((response) => response.text(), (error) => error.cause.message + '\\n');
    const urls = ['https://files.test/hello', 'http://files.test/hello', 'http://localhost:3000', 'https://other.test'];
    Promise.all(urls.map(get)).then((texts) => process.stdout.write(texts.join(''), () => process.exit()));`;
  const { stdout, stderr } = await run('default', 'node', '-e', script);
  assert.match(stdout, /^hello\nhello\nown\nsandmux blocked other\.test: .*allowed_domains/, stdout + stderr);
});

test("Node's http and https reach an allowed host, again and again, and say why they fail elsewhere", async () => {
  const { run } = await online();
  const script = `
    import http from 'node:http';
    import https, { Agent } from 'node:https';
    const own = http.createServer((_, response) => response.end('own\\n')).listen(3000).unref();
    const get = (url, agent) => new Promise((resolve) => (url.startsWith('https') ? https : http)
      .get(url, { agent }, (response) => response.on('data', resolve)).on('error', (error) => resolve(error.message)));
    const single = new Agent({ maxSockets: 1 });
    const gets = [1, 2, 3].map(() => get('https://files.test/hello', single));
    gets.push(get('http://files.test/hello'), get('http://localhost:3000'), get('https://other.test'));
    process.stdout.write((await Promise.all(gets)).join(''), () => process.exit());`;
  const { stdout, stderr } = await run('default', 'node', '--input-type=module', '-e', script);
  assert.match(stdout, /^(hello\n){4}own\nsandmux blocked other\.test/, stdout + stderr);
});

test("Node's fetch still checks certificates", async () => {
  const { world } = await online();
  const script = "fetch('https://files.test/hello').catch((error) => console.log(error.cause.code))";
  assert.is(await world.ok(['run', 'node', '-e', script]), 'DEPTH_ZERO_SELF_SIGNED_CERT');
});

test('curl reaches an allowed host, and nothing without the proxy or by a name for the loopback', async () => {
  const { run } = await online();
  const script = `curl -s https://files.test/hello; curl -s --noproxy '*' http://files.test/hello; echo "direct $?"
    curl -s http://loopback.test/`;
  const { stdout } = await run('default', 'sh', '-c', script);
  assert.match(stdout, /^hello\ndirect 7\nsandmux blocked loopback\.test: it leads to a loopback/);
});

test("a download is chained through the user's own https proxy, to a name that only it knows", async () => {
  const { world } = await online('[sandbox]\nallowed_domains = ["outside.test"]\n');
  const body = randomBytes(6_000_000);
  let asked = '';
  const parent = createServer(remoteIdentity(), (socket) =>
    socket.once('data', (head) => {
      asked = head.toString();
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.once('data', () => socket.end(Buffer.concat([Buffer.from('HTTP/1.0 200 OK\r\n\r\n'), body])));
    }),
  );
  const port = await listen(parent, REMOTE_ADDRESS);
  const env = { HTTPS_PROXY: `https://proxy.test:${port}`, NODE_EXTRA_CA_CERTS: join(world.project, 'ca.pem') };
  await world.ok(['run', 'curl', '-sSp', '-o', 'copy', 'http://outside.test/'], { env });
  assert.match(asked, /^CONNECT outside\.test:80 /);
  assert.ok(readFileSync(join(world.project, 'copy')).equals(body));
});

test.run();
