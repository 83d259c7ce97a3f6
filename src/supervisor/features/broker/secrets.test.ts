import { X509Certificate } from 'node:crypto';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { serveInternet } from '../../../../fixtures/network/internet.ts';
import { listen, serveHttp } from '../../../../fixtures/network/servers.ts';
import { filesHolding } from '../../../../fixtures/sign-in-server/search.ts';
import { Authority } from '../../../network/broker/certificates.ts';

const test = tests('lent secrets');

const TOKEN = 'ghp_the-real-token-of-the-user';
const CURL = 'curl -sS -H "Authorization: Bearer $TOKEN"';

/** A user who lends TOKEN to files.test, whose servers keep each request and echo its key. */
async function lending(secret = 'hosts = ["files.test"]', sandbox = '') {
  const settings = `[sandbox]\nallowed_domains = ["other.test"]\n${sandbox}\n[sandbox.secrets.TOKEN]\n${secret}\n`;
  const world = new World({ git: false, settings, env: { TOKEN } });
  const seen = [];
  const state = { serve: undefined };
  const serve = async (request, response) => {
    const { headers, url, method } = request;
    if (state.serve) return state.serve(request, response);
    seen.push({
      call: `${method} ${headers.host}${url}`,
      key: headers.authorization,
      all: `${url}${request.rawHeaders.slice(4)}${await text(request)}`,
    });
    const echo = `you sent ${headers.authorization}`;
    const isPacked = headers['accept-encoding']?.includes('gzip');
    response.writeHead(200, { 'x-echo': echo, ...(isPacked && { 'content-encoding': 'gzip' }) });
    response.end(isPacked ? gzipSync(echo) : echo);
  };
  world.env.SSL_CERT_FILE = world.write('../company.pem', await serveInternet(serve));
  const run = (script, options) => world.ok(['run', 'sh', '-ec', script], options);
  return { world, seen, run, serve, state };
}

for (const network of ['restricted', 'public', 'open']) {
  test(`under ${network}, the token reaches its own host and no other, and no echo brings it in`, async () => {
    const { seen, run } = await lending(undefined, `network = "${network}"`);
    const output = await run(`env; ${CURL} -i https://files.test/a; ${CURL} -i --compressed https://files.test/b
      curl -sS -i -u "me:$TOKEN" https://files.test/c; ${CURL} https://other.test/d`);
    const placeholder = /^TOKEN=(ghp_\w+)$/m.exec(output)[1];
    assert.equal(
      seen.map(({ key }) => key),
      [`Bearer ${TOKEN}`, `Bearer ${TOKEN}`, `Basic ${btoa(`me:${TOKEN}`)}`, `Bearer ${placeholder}`],
    );
    assert.is(output.split(`you sent Bearer ${placeholder}`).length - 1, 5);
    assert.match(output, `you sent Basic ${btoa(`me:${placeholder}`)}`);
    for (const secret of [TOKEN, btoa(`me:${TOKEN}`)]) assert.not.match(output, secret);
  });
}

test('a placeholder is only a word in a URL, a body, another header, plain HTTP or another session', async () => {
  const { world, seen, run } = await lending(undefined, 'allowed_ports = [80]\nnetwork = "open"');
  const other = await run('echo $TOKEN');
  await run(`curl -sS -A $TOKEN -d $TOKEN "https://files.test/$TOKEN?key=$TOKEN"; ${CURL} http://files.test/
    ${CURL} --proxytunnel http://files.test:443/ || true; curl -sS -H "Authorization: Bearer ${other}" https://files.test/`);
  assert.is(seen.length, 3);
  assert.not.match(JSON.stringify(seen), TOKEN);
  assert.match(await run(`${CURL} -x "http://\${HTTPS_PROXY#*@}" https://files.test/ 2>&1 || true`), '407');
  assert.is(seen.length, 3);
  assert.equal(filesHolding(world.root, [TOKEN]), []);
  assert.not.match(await world.ok(['plan', '--json', 'sh']), TOKEN);
  assert.match(await world.ok(['plan', 'sh']), /hidden keys +TOKEN for https:\/\/files\.test$/m);
});

test('a request must name the host of its tunnel, and the server must prove that it is that host', async () => {
  const { seen, run } = await lending();
  assert.match(await run(`${CURL} -i -H 'Host: other.test' https://files.test/`), '421');
  assert.match(await run(`${CURL} -i --request-target https://other.test/ https://files.test/`), '421');
  assert.match(await run(`${CURL} http://files.test/`), 'TOKEN is lent only to its hosts: https://files.test');
  const env = { SSL_CERT_FILE: undefined, NODE_TLS_REJECT_UNAUTHORIZED: '0' };
  assert.match(
    await run(`${CURL} https://files.test/`, { env }),
    'could not verify files.test: DEPTH_ZERO_SELF_SIGNED_CERT',
  );
  assert.equal(seen, []);
});

test("other hosts keep their own certificates, and the session's authority can vouch for no other", async () => {
  const { world, run } = await lending();
  const issuers = await run(
    `for host in files other; do curl -sS -o /dev/null -w '%{certs}' https://$host.test/ | grep -m1 Issuer; done`,
  );
  assert.match(issuers, /^Issuer:CN = sandmux session \w+\nIssuer:CN = test$/);

  const verify = async (patterns, host) => {
    const authority = new Authority(patterns);
    assert.ok(new X509Certificate(authority.certificate).ca);
    const argv = ['openssl', 'verify', '-x509_strict', '-CAfile', world.write('ca.pem', authority.certificate)];
    return (await world.exec(argv, { input: authority.issue(host).cert })).code === 0;
  };
  const hosts = ['a.test', 'x.b.test', 'c.test', '10.0.0.1', '10.0.0.2'];
  const verdicts = async (patterns) => {
    const valid = [];
    for (const host of hosts) if (await verify(patterns, host)) valid.push(host);
    return valid;
  };
  assert.equal(await verdicts(['a.test', '*.b.test']), ['a.test', 'x.b.test']);
  assert.equal(await verdicts(['10.0.0.1']), ['10.0.0.1']);
});

test('each part of a stream arrives before the next is sent, a cut shows, and a WebSocket is declined at once', async () => {
  const { world, run, state } = await lending();
  state.serve = async (_request, response) => {
    response.write('data: first\n\n');
    await until('the first part inside', async () => (await world.sh('cat got 2>&1 || true')).includes('first'));
    response.write('data: second\n\n', () => response.destroy());
  };
  assert.is(await run(`${CURL} -N https://files.test/ >got 2>/dev/null || echo $?`), '18');
  assert.is(world.read('got'), 'data: first\n\ndata: second\n\n');
  assert.match(await run(`${CURL} -i -H 'Connection: Upgrade' -H 'Upgrade: websocket' https://files.test/`), '426');
});

test('a request outside the rules is refused and waits in the inbox, where the user can allow it', async () => {
  const { world, seen } = await lending('hosts = ["files.test"]\nrequests = ["GET /repos/**"]');
  await world.ok(['new', '-n', 'a', 'sh', '-c', `while read -r line; do ${CURL} --path-as-is $line; echo; done`]);
  await world.ok(['send', 'a', 'https://files.test/x/../repos//a?b']);
  await world.ok(['send', 'a', 'https://files.test/repos/%2e%2e/admin']);
  await world.untilLogs('a', 'TOKEN is lent only for GET /repos/**');
  assert.equal(
    seen.map(({ call }) => call),
    ['GET files.test/repos/a?b'],
  );
  assert.equal(await world.json(['inbox', '--json']), [
    { session: 'a', kind: 'network', detail: 'refused TOKEN for GET files.test/admin' },
  ]);
  const terminal = await world.dashboard();
  await terminal.sees('i answer');
  await terminal.press('i');
  await terminal.sees('allow this request');
  await terminal.press('a');
  await terminal.sees(/Nothing waits[^]*a may now make that request/);
  await world.ok(['send', 'a', 'https://files.test/admin']);
  await until('the request', () => seen[1]?.key === `Bearer ${TOKEN}`);
});

test('git pushes over HTTPS, and npm reads a private registry, without holding the token', async () => {
  const { world, run, state } = await lending('hosts = ["git.test", "registry.test"]');
  world.write('../.npmrc', 'registry=https://registry.test/\n//registry.test/:_authToken=${TOKEN}\n');
  await world.sh('git init -q --bare ../shop.git; git init -q; git commit -q --allow-empty -m Work');
  state.serve = async (request, response) => {
    const { headers, url, method } = request;
    if (headers.authorization === `Bearer ${TOKEN}`) return response.end('{"username":"me"}');
    if (headers.authorization !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) {
      return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    }
    const [PATH_INFO, QUERY_STRING = ''] = url.split('?');
    const cgi = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: method,
      CONTENT_TYPE: headers['content-type'],
      REMOTE_USER: 'me',
    };
    const env = { ...cgi, GIT_PROJECT_ROOT: world.home, GIT_HTTP_EXPORT_ALL: '1' };
    const { stdout } = await world.exec(['git', 'http-backend'], {
      env,
      input: Buffer.concat(await request.toArray()),
    });
    const [head, body] = stdout.split('\r\n\r\n');
    response.writeHead(200, { 'content-type': /Content-Type: (\S+)/.exec(head)[1] }).end(body);
  };
  assert.is(await run('git push -q https://git.test/shop.git main; npm whoami'), 'me');
  assert.is(await world.sh('git -C ../shop.git log --format=%s main'), 'Work');
});

for (const network of ['restricted', 'open']) {
  test(`under ${network}, it works for plain HTTP, on loopback and behind a company proxy`, async () => {
    const { world, seen, run, serve } = await lending();
    const port = await serveHttp(serve);
    const hosts = JSON.stringify(['files.test', 'http://other.test', `http://localhost:${port}`]);
    world.write(world.settingsFile, `[sandbox]\nnetwork = "${network}"\n[sandbox.secrets.TOKEN]\nhosts = ${hosts}\n`);
    const passed = [];
    const company = createServer((request, response) => (passed.push(request.url), serve(request, response)));
    company.on('connect', ({ url, headers }, socket) => {
      passed.push(`${url} ${atob(headers['proxy-authorization'].slice(6))}`);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(443, 'files.test').on('error', () => undefined)).pipe(socket);
    });
    const proxy = `http://me:password@127.0.0.1:${await listen(company)}`;
    const env = { HTTPS_PROXY: proxy, http_proxy: proxy };
    await run(`${CURL} https://files.test/ http://other.test/ http://localhost:${port}/`, { env });
    assert.equal(
      seen.map(({ key }) => key),
      Array(3).fill(`Bearer ${TOKEN}`),
    );
    assert.equal(passed, ['files.test:443 me:password', 'http://other.test/']);
  });
}

test('the launch says when the real token goes in, and when none does', async () => {
  const { world } = await lending();
  world.write(world.settingsFile, `${world.read(world.settingsFile)}[profiles.offline]\nnetwork = "denied"\n`);
  const launch = (flags, env) => world.sandmux(['run', ...flags, 'sh', '-c', 'echo "[$TOKEN]"'], { env });
  for (const [flags, env, value, warning] of [
    [['-e', 'TOKEN'], {}, TOKEN, 'gets its real value'],
    [['--runtime', 'host'], {}, TOKEN, 'gets the real TOKEN, with no rules, because it runs on the host'],
    [['-p', 'offline'], {}, '', 'TOKEN is not lent'],
    [[], { TOKEN: undefined }, '', 'TOKEN is not set here'],
  ]) {
    const { stdout, stderr } = await launch(flags, env);
    assert.is(stdout, `[${value}]\n`);
    assert.match(stderr, warning);
  }
});

test.run();
