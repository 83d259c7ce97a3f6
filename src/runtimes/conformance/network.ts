import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as assert from 'uvu/assert';
import { administer, afterTest, until } from '../../../fixtures/harness/index.ts';
import type { Topic } from './subject.ts';

/** A documentation address, which exists only on the loopback interface of this test's own network namespace. */
const REMOTE = '203.0.113.7';
const LARGE = randomBytes(8_000_000);

export const network: Topic = (test, setUp) => {
  test('network: restricted reaches what is allowed, only through the proxy, and nothing else', async () => {
    const port = await serve(REMOTE);
    const subject = await setUp(`allowed_domains = ["${REMOTE}"]\nallowed_ports = [${port}]`);
    const url = `http://${REMOTE}:${port}`;
    const output = await subject.ok(
      `curl -sS ${url}/large | sha256sum; grep : /proc/net/dev | cut -d: -f1 | tr -d ' '
       node -e 'fetch("${url}").then((reply) => reply.text()).then(console.log)'
       curl -s --noproxy '*' ${url} || echo "direct $?"; curl -s -o /dev/null -w '%{http_code}' http://blocked.example`,
    );
    assert.is(output, `${createHash('sha256').update(LARGE).digest('hex')}  -\nlo\nhello\ndirect 7\n403`);
  });

  test('network: denied reaches only the host ports, and its own loopback', async () => {
    const [remote, shared, other] = [await serve(REMOTE), await serve('127.0.0.1'), await serve('127.0.0.1')];
    const subject = await setUp(`network = "denied"\nallowed_domains = ["${REMOTE}"]\nhost_ports = [${shared}]`);
    const urls = [`localhost:${shared}`, `127.0.0.1:${other}`, `${REMOTE}:${remote}`];
    const output = await subject.ok(
      `for url in ${urls.join(' ')}; do curl -sf "$url" || printf refused; echo; done
       node -e 'http.createServer((_, reply) => reply.end("own")).listen(4000, () => fetch("http://localhost:4000")
         .then((reply) => reply.text()).then(console.log).then(() => process.exit()))'`,
    );
    assert.is(output, 'hello\nrefused\nrefused\nown');
  });

  test("network: open shares the host's", async () => {
    const port = await serve('127.0.0.1');
    const subject = await setUp('network = "open"');
    assert.is(await subject.ok(`curl -sS --noproxy '*' 127.0.0.1:${port}`), 'hello');
  });

  test('network: a blocked host is allowed while the session runs', async () => {
    const port = await serve(REMOTE);
    const subject = await setUp();
    const { world } = subject;
    await subject.start('a', `until curl -sf ${REMOTE}:${port}; do sleep 0.2; done; read _`);
    const item = await until('the inbox', async () => (await world.json<{ detail: string }[]>(['inbox', '--json']))[0]);
    assert.match(item.detail, REMOTE);
    await world.ok(['allow', 'a', `${REMOTE}:${port}`]);
    await world.untilLogs('a', 'hello');
  });

  test('network: a published port takes many connections at once from the host', async () => {
    const subject = await setUp();
    const server = `http.createServer((asked, reply) => asked.pipe(reply)).listen(3000, "localhost", () => console.log(6 * 7))`;
    await subject.start('a', `exec node -e '${server}'`, ['--publish', '3000']);
    await subject.world.untilLogs('a', '42');
    const port = (await subject.world.session('a'))?.ports[0]?.host;
    const bodies = Array.from({ length: 30 }, (_, index) => String(index).repeat(50_000));
    const echo = async (body: string): Promise<string> =>
      (await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body })).text();
    assert.equal(await Promise.all(bodies.map(echo)), bodies);
  });
};

async function serve(address: string): Promise<number> {
  if (address === REMOTE) administer('ip', 'address', 'replace', `${REMOTE}/32`, 'dev', 'lo');
  const server = createServer((request, response) => response.end(request.url === '/large' ? LARGE : 'hello'));
  await once(server.listen(0, address), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}
