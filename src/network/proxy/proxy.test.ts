import { execa } from 'execa';
import { createHash, randomBytes } from 'node:crypto';
import { connect } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { tests, until } from '../../../fixtures/harness/index.ts';
import { gateWith, RawClient, startProxy } from '../../../fixtures/network/proxy.ts';
import { serveHttp, serveTcp } from '../../../fixtures/network/servers.ts';

const test = tests('proxy');
const MOST_CONNECTIONS = 1024;

const digest = (data) => createHash('sha1').update(data).digest('hex');
const local = (...allowedPorts) => gateWith({ allowedDomains: ['127.0.0.1'], allowedPorts });
const connectTo = (port, host = '127.0.0.1') => `CONNECT ${host}:${port} HTTP/1.1\r\n\r\n`;
const get = (port, headers = '') => `GET http://127.0.0.1:${port}/ HTTP/1.1\r\n${headers}\r\n`;
const ESTABLISHED = 'HTTP/1.1 200 Connection established\r\n\r\n';
const WAYS = {
  HTTP: (port) => ['-x', `http://127.0.0.1:${port}`],
  CONNECT: (port) => ['-p', '-x', `http://127.0.0.1:${port}`],
  SOCKS5: (port) => ['-x', `socks5h://127.0.0.1:${port}`],
};

for (const [way, args] of Object.entries(WAYS)) {
  test(`${way} carries a large upload and download exactly, and counts them`, async () => {
    const body = randomBytes(12_000_000);
    const server = await serveHttp(async (request, response) => response.end(await buffer(request)));
    const gate = local(server);
    const { port } = await startProxy(gate);
    const chunked = ['-H', 'Transfer-Encoding: chunked', '--data-binary', '@-'];
    const curl = await execa('curl', ['-sS', ...args(port), ...chunked, `http://127.0.0.1:${server}/`], {
      input: body,
      encoding: 'buffer',
      stripFinalNewline: false,
    });
    assert.is(digest(curl.stdout), digest(body));
    const [{ outcome, connections, bytesSent, bytesReceived }] = gate.log.entries;
    assert.equal([outcome, connections], ['allowed', 1]);
    for (const bytes of [bytesSent, bytesReceived])
      assert.ok(bytes > body.length && bytes < body.length * 1.01, `${bytes}`);
  });

  test(`${way} refuses a host that is not listed`, async () => {
    const gate = local();
    const { port } = await startProxy(gate);
    const curl = await execa('curl', ['-fsS', ...args(port), 'http://Other.test./'], { reject: false });
    assert.match(curl.stderr, way === 'SOCKS5' ? /SOCKS5.*\(2\)/ : /403/);
    assert.equal(
      gate.log.entries.map(({ host, outcome }) => [host, outcome]),
      [['other.test', 'refused']],
    );
  });
}

test('a refusal names the host and the command that allows it', async () => {
  const { port } = await startProxy(local());
  const answer = await new RawClient(port, connectTo(5432, 'db.test')).closed();
  assert.match(answer, /^HTTP\/1.1 403 sandmux blocked db.test:5432: .*sandmux allow api db.test:5432\r\n/);
});

test('a server that is down and a name that does not resolve are told apart from a refusal', async () => {
  const gate = gateWith({ allowedDomains: ['127.0.0.1', 'gone.test'] });
  const { port } = await startProxy(gate);
  assert.match(
    await new RawClient(port, connectTo(80)).closed(),
    /502 sandmux could not reach 127.0.0.1: ECONNREFUSED/,
  );
  assert.match(await new RawClient(port, connectTo(80, 'gone.test')).closed(), /502 .*resolve gone.test: ENOTFOUND/);
  assert.equal(
    gate.log.entries.map(({ outcome }) => outcome),
    ['failed', 'failed'],
  );
});

test('each request on a kept connection goes to its own host, and is checked', async () => {
  const answerAs = (name) =>
    serveHttp(({ headers, socket }, response) => response.end(`${name} ${headers.host} ${socket.remotePort};`));
  const [first, second, forbidden] = [await answerAs('first'), await answerAs('second'), await answerAs('forbidden')];
  const gate = local(first, second);
  const client = new RawClient((await startProxy(gate)).port, get(first, 'Host: other.test\r\n') + get(first));
  await until('two answers', () => client.received.split(`first 127.0.0.1:${first}`).length === 3);
  assert.is(gate.log.entries[0].connections, 1);
  client.socket.write(get(second));
  await client.sees('second');
  client.socket.write(get(forbidden));
  assert.match(await client.closed(), `403 sandmux blocked 127.0.0.1:${forbidden}`);
  assert.not.match(client.received, 'forbidden');
});

test('a tunnel passes early bytes, and an end in one direction leaves the other open', async () => {
  const server = await serveTcp(async (socket) => {
    let heard = '';
    socket.write('greeting;');
    socket.on('data', (data) => (heard += data)).on('end', () => socket.end(`heard ${heard}`));
  });
  const client = new RawClient((await startProxy(local(server))).port);
  client.socket.end(`${connectTo(server)}early`);
  assert.is(await client.closed(), `${ESTABLISHED}greeting;heard early`);
});

test('an upgrade is a tunnel to its host, so a parent proxy never reads what follows it', async () => {
  const upgrade = 'Connection: Upgrade\r\nUpgrade: websocket\r\n';
  const agrees = await serveTcp((socket) =>
    socket.once('data', () => socket.write('HTTP/1.1 101 OK\r\n\r\n') && socket.pipe(socket)),
  );
  const client = new RawClient((await startProxy(local(agrees))).port, get(agrees, upgrade));
  await client.sees('HTTP/1.1 101');
  client.socket.write('not http');
  await client.sees('\r\n\r\nnot http');

  let heard = '';
  const parent = await serveTcp((socket) => socket.once('data', (head) => socket.end(void (heard += head))));
  const url = `http://127.0.0.1:${parent}`;
  const { port } = await startProxy(
    gateWith({ allowedDomains: ['a.test'] }, {}, { https_proxy: url, http_proxy: url }),
  );
  await new RawClient(
    port,
    `GET http://a.test/ HTTP/1.1\r\n${upgrade}\r\nGET http://b.test/ HTTP/1.1\r\n\r\n`,
  ).closed();
  assert.is(heard, 'CONNECT a.test:80 HTTP/1.1\r\nHost: a.test:80\r\n\r\n');
});

test('a flood of requests that wait for their answers ends the connection', async () => {
  const silent = await serveTcp((socket) => socket.resume());
  assert.is(await new RawClient((await startProxy(local(silent))).port, get(silent).repeat(1000)).closed(), '');
});

test('a client that does not read holds the server back, and then gets every byte', async () => {
  const body = randomBytes(48_000_000);
  const server = await serveTcp((socket) => socket.end(body));
  const gate = local(server);
  const { proxy } = await startProxy(gate);
  const [toProxy, fromProxy] = [new PassThrough(), new PassThrough()];
  const stream = Duplex.from({ readable: toProxy, writable: fromProxy });
  proxy.accept(stream);
  toProxy.write(connectTo(server));
  await until('the stream to fill', () => stream.writableNeedDrain);
  // A whole other download passes meanwhile, so this one had the time to run ahead.
  const other = await startProxy(local(server));
  const socket = connect(other.port, '127.0.0.1');
  socket.write(connectTo(server));
  assert.is(digest((await buffer(socket)).subarray(ESTABLISHED.length)), digest(body));
  assert.ok(gate.log.entries[0].bytesReceived < 4_000_000, `${gate.log.entries[0].bytesReceived}`);
  assert.is(digest((await buffer(fromProxy)).subarray(ESTABLISHED.length)), digest(body));
});

test("it chains to the user's own proxy, with its password and not the client's", async () => {
  const heads = [];
  const parent = await serveTcp((socket) =>
    socket.once('data', (head) => {
      heads.push(head.toString());
      socket.end(head.includes('closed.test') ? 'HTTP/1.1 407 No\r\n\r\n' : 'HTTP/1.1 200 OK\r\n\r\nfrom the parent');
    }),
  );
  const url = `http://me:secret@127.0.0.1:${parent}`;
  const gate = gateWith({ allowedDomains: ['a.test', 'closed.test'] }, {}, { HTTPS_PROXY: url, http_proxy: url });
  const { port } = await startProxy(gate);
  assert.is(await new RawClient(port, connectTo(443, 'a.test')).closed(), `${ESTABLISHED}from the parent`);
  await new RawClient(port, 'GET http://a.test/x HTTP/1.1\r\nProxy-Authorization: mine\r\n\r\n').sees(
    'from the parent',
  );
  assert.match(await new RawClient(port, connectTo(443, 'b.test')).closed(), '403');
  const password = `Proxy-Authorization: Basic ${btoa('me:secret')}\r\n`;
  assert.equal(heads, [
    `CONNECT a.test:443 HTTP/1.1\r\nHost: a.test:443\r\n${password}\r\n`,
    `GET http://a.test/x HTTP/1.1\r\nHost: a.test\r\n${password}Connection: keep-alive\r\n\r\n`,
  ]);
  assert.match(await new RawClient(port, connectTo(443, 'closed.test')).closed(), /502 .*own proxy: it answered 407/);
});

test('a request that never finishes is dropped, and one that never ends is refused', async () => {
  assert.is(await new RawClient((await startProxy(local(), 50)).port, 'CONNECT a.te').closed(), '');
  const endless = new RawClient((await startProxy(local())).port, `GET http://a.test/${'a'.repeat(100_000)}`);
  assert.match(await endless.closed(), '400 sandmux: the request is too long');
});

test('connections that say nothing give way to one that does', async () => {
  const server = await serveTcp((socket) => socket.end('served'));
  const { proxy, port } = await startProxy(local(server));
  const silent = Array.from({ length: MOST_CONNECTIONS + 500 }, () => new PassThrough());
  for (const stream of silent) proxy.accept(stream);
  assert.is(silent.filter(({ destroyed }) => !destroyed).length, MOST_CONNECTIONS);
  await new RawClient(port, connectTo(server)).sees('served');
});

test("a client that leaves takes its server's connection with it", async () => {
  let ended = false;
  const server = await serveTcp((socket) => socket.resume().on('end', () => (ended = true)));
  const client = new RawClient((await startProxy(local(server))).port, connectTo(server));
  await client.sees('200');
  client.socket.resetAndDestroy();
  await until('the server to see the end', () => ended);
});

test.run();
