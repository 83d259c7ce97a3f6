import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { failureOf } from '../../fixtures/settings/index.ts';
import { findAddress } from './address.ts';
import { combineLayers } from './config.ts';
import { readShipped } from './files.ts';
import { parseLayer } from './layer.ts';
import { resolveProfile } from './profiles.ts';

const test = tests('the secrets setting');

function secretsOf(user: string, project = '', profile = 'default') {
  const config = combineLayers([
    parseLayer('built-in', readShipped()),
    parseLayer('user', { file: 'user.toml', text: user }),
    parseLayer('project', { file: 'project.toml', text: project }),
  ]);
  return resolveProfile(config, profile).settings.secrets;
}

const table = (body: string, name = 'T') => `[sandbox.secrets.${name}]\n${body}\n`;
const HOSTS = 'hosts = ["a.test"]';

test('entries are stored in one spelling, and names as they are', () => {
  assert.equal(secretsOf(''), {});
  const hosts = [' HTTPS://A.test ', '*.B.test:8443', 'http://10.0.0.5:81', '::1', 'http://[FD00::1]:80'];
  const requests = ['get  /**', '* /Repos/*/.git/a..b'];
  assert.equal(
    secretsOf(table(`hosts = ${JSON.stringify(hosts)}\nrequests = ${JSON.stringify(requests)}`) + table(HOSTS, 't')),
    {
      T: {
        hosts: ['a.test', '*.b.test:8443', 'http://10.0.0.5:81', '::1', 'http://[fd00::1]:80'],
        requests: ['GET /**', '* /Repos/*/.git/a..b'],
      },
      t: { hosts: ['a.test'] },
    },
  );
});

test('a later table replaces an earlier one whole, and false removes it', () => {
  const user = `${table(`${HOSTS}\nrequests = ["GET /"]`)}${table(HOSTS, 'U')}[profiles.batch.secrets]\nU = false\n`;
  const project = table('hosts = ["b.test"]');
  assert.equal(secretsOf(user, project), { T: { hosts: ['b.test'] }, U: { hosts: ['a.test'] } });
  assert.equal(secretsOf(user, '', 'batch'), { T: { hosts: ['a.test'], requests: ['GET /'] } });
});

test('a fault is named with its file, line, key and cure', async () => {
  for (const [text, expected] of [
    [table('requests = ["GET /"]'), /user.toml:1: sandbox.secrets.T has no hosts\n.*Give it hosts/],
    [table('hosts = []'), /:2: sandbox.secrets.T.hosts is an empty list\n.*at least one host/],
    [table('hosts = "a.test"'), /:2: .*\n.*Write \["a.test"\]/],
    [table(`${HOSTS}\nrequests = []`), /:3: sandbox.secrets.T.requests is an empty list\n.*leave the key out/],
    [table('host = ["a.test"]'), /:2: sandbox.secrets.T.host is not a setting\n.*Did you mean "hosts"/],
    [table(HOSTS, 'A-B'), /:1: sandbox.secrets.A-B is not a usable name\n.*Name the variable/],
    [table(HOSTS, 't') + table('hosts = [1]'), /:4: sandbox.secrets.T.hosts has 1/],
    ['[sandbox]\nsecrets = ["T"]', /:2: sandbox.secrets is a list\n.*\[sandbox.secrets.NAME\]/],
    ['[sandbox.secrets]\nT = "ghp_x"', /:2: sandbox.secrets.T is not a table\n(?!.*ghp_x).*from your environment/],
  ] as const) {
    assert.match(await failureOf(() => secretsOf(text)), expected);
  }
  const hosts = ['', '*', '@github', 'a.test/', 'a.test:0', 'a.test:65536', 'a.test:', 'ftp://a.test', 'me@a.test'];
  for (const host of [...hosts, 'http:// a.test', 'https://http://a.test', '*.10.0.0.5', '[a.test]:80']) {
    assert.match(
      await failureOf(() => secretsOf(table(`hosts = ["${host}"]`))),
      /hosts has .*\n.*Each entry is a host/,
    );
  }
  const paths = ['a', '/a?b', '/a#b', '/a b', '/a/../b', '/.', '/%2E%2e/a'];
  for (const request of ['/a', 'GET', 'GOT /a', ...paths.map((path) => `GET ${path}`)]) {
    const text = table(`${HOSTS}\nrequests = ["${request}"]`);
    assert.match(await failureOf(() => secretsOf(text)), /:3: .*requests has .*\n.*an HTTP method/);
  }
});

test('a dotted key tells a secret from a profile with dots in its name', () => {
  assert.equal(findAddress('profiles.a.b.secrets.T.hosts').path, ['profiles', 'a.b', 'secrets', 'T', 'hosts']);
  assert.equal(findAddress('profiles.a.secrets.ENV').path, ['profiles', 'a', 'secrets', 'ENV']);
  assert.equal(findAddress('profiles.a.secrets.network').path, ['profiles', 'a.secrets', 'network']);
});

test('config sets, gets and unsets them, and profile show lists them', async () => {
  const world = new World({ git: false });
  const config = (...args: string[]) => world.ok(['config', ...args]);
  const key = 'sandbox.secrets.GH_TOKEN';
  await config('set', `${key}.hosts`, 'a.test', 'b.test');
  await config('set', `${key}.requests`, 'GET /**');
  await config('set', 'sandbox.secrets.gh_token.hosts', 'c.test');
  await config('set', 'profiles.batch.secrets.GH_TOKEN', 'false');
  await config('unset', 'sandbox.secrets.gh_token.hosts');
  const written = `[${key}]\nhosts = ["a.test", "b.test"]\nrequests = ["GET /**"]\n`;
  assert.is(world.read(world.settingsFile), `${written}\n[profiles.batch.secrets]\nGH_TOKEN = false\n`);
  assert.is(await config('get', 'profiles.coding.secrets.GH_TOKEN.hosts'), 'a.test\nb.test');
  assert.is(await config('get', 'profiles.batch.secrets.GH_TOKEN.hosts'), '');
  assert.is(await config('get', key), 'hosts = ["a.test", "b.test"]\nrequests = ["GET /**"]');
  assert.match(
    await world.ok(['profile', 'show']),
    /\nsecrets +user \[sandbox\] +GH_TOKEN to a.test, b.test for GET \/\*\*\n/,
  );
  assert.match((await world.sandmux(['config', 'unset', `${key}.hosts`])).stderr, 'remove the whole table');
  assert.match((await world.sandmux(['config', 'set', 'sandbox.secrets', 'x'])).stderr, 'Set one key at a time');

  await config('set', 'profiles.batch.secrets.GH_TOKEN.hosts', 'd.test');
  await config('set', key, 'false');
  const shown = (profile: string) => world.json(['profile', 'show', profile, '--json']);
  assert.equal((await shown('batch')).settings.secrets, { GH_TOKEN: { hosts: ['d.test'] } });
  assert.equal((await shown('coding')).settings.secrets, {});
});

test('the trust question says which variable would go to which hosts', async () => {
  const world = new World({ settings: table(`${HOSTS}\nrequests = ["GET /"]`) });
  world.write('sandbox.toml', `${table('hosts = ["http://b.test"]')}[profiles.batch.secrets]\nU = false\n`);
  assert.equal((await world.json(['config', 'check', '--json'])).changes, [
    'sandbox.secrets.T sends your T to "http://b.test" for any request (was sent to "a.test" for "GET /")',
    'profiles.batch.secrets.U = false',
  ]);
});

test.run();
