import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { administer } from '../../../../fixtures/harness/machine.ts';
import { serveInternet } from '../../../../fixtures/network/internet.ts';
import { serveHttp } from '../../../../fixtures/network/servers.ts';

const test = tests('network = "public"');

const settings = '[sandbox]\nnetwork = "public"\n';
const PUBLIC = '11.22.33.44';

test('a session reaches a public host, and a private one only once it is allowed', async () => {
  // As an interface's address it would be the machine's own, so it is only routed to this test file's loopback.
  administer('ip', 'route', 'add', 'local', PUBLIC, 'dev', 'lo');
  const port = await serveHttp((_request, response) => response.end('public'), PUBLIC);
  await serveInternet((_request, response) => response.end('private'));
  const world = new World({ settings });
  await world.ok(['new', '-n', 'api', 'sleep', '600']);
  const get = (...args: string[]) => world.sandmux(['shell', 'api', 'curl', '-sS', ...args]);
  const asked = async () => (await world.json(['inbox', '--json'])).map(({ detail }) => detail);

  assert.is((await get(`http://${PUBLIC}:${port}`)).stdout, 'public');
  assert.is((await get('--noproxy', '*', `http://${PUBLIC}:${port}`)).code, 7);
  for (const host of ['files.test', 'other.test']) assert.match((await get(host)).stdout, 'local network');
  assert.match((await get('loopback.test')).stdout, 'loopback or link-local');
  await until('two questions', async () => (await asked()).length === 2);

  await world.ok(['allow', 'api', 'files.test']);
  assert.is((await get('files.test')).stdout, 'private');
  await until('one question to stay', async () => (await asked()).join() === 'blocked other.test');
  await world.ok(['deny', 'api', PUBLIC]);
  assert.match((await get(`http://${PUBLIC}:${port}`)).stdout, 'the user has denied it');
  await world.ok(['stop', 'api']);
  assert.match(await world.ok(['logs', 'api', '--network']), new RegExp(`${PUBLIC}.*allowed|allowed.*${PUBLIC}`));
});

test('profile test proves it', async () => {
  administer('ip', 'address', 'add', '11.99.0.1/32', 'dev', 'lo');
  const table = await new World({ settings, git: false }).ok(['profile', 'test']);
  assert.match(table, /a public host is reached +enforced +it worked/);
  for (const refused of ["the host's loopback", 'a private address', "this machine's address"]) {
    assert.match(table, new RegExp(`${refused} is refused +enforced +sandmux blocked`));
  }
});

test('it ranks between open and restricted', async () => {
  const { warnings } = await new World({ settings, git: false }).json(['config', 'check', '--json']);
  assert.equal(
    warnings.map((warning) => /profile (\S+) sets network = "open"/.exec(warning)?.[1]),
    ['research', 'ai-jail'],
  );
});

test.run();
