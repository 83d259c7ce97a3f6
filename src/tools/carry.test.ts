import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { planLaunch } from '../pipeline/pipeline.ts';

const test = tests("the tools' settings");

const CERTIFICATE = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';

/** Every secret has the word HUSH in it. */
const SETTINGS = {
  '.npmrc': `\ufeffregistry=https://me:HUSH@npm.corp.test/\r\n@keystone:registry=https://\${SCOPED}/npm/\r
//npm.corp.test/:_authToken=HUSH\r\n//other.test/:_authToken=\${NPM_TOKEN}\r\n;_auth=HUSH\r
ignore-scripts=true\r\nprefix=/home/me/npm\r\nhttps-proxy=http://me:HUSH@proxy.test\r\ncafile=~/certs/ca.pem\r\n`,
  '.yarnrc.yml': `npmRegistryServer: "https://yarn.corp.test"\nnpmAuthToken: HUSH
npmScopes:\n  corp:\n    npmAuthIdent: "me:HUSH"\n    npmAlwaysAuth: true\n`,
  '.bunfig.toml': '[install.scopes]\ncorp = { url = "https://bun.corp.test", token = "HUSH" }\n',
  '.config/pip/pip.conf': `[global]\nindex-url: https://me:HUSH@pip.corp.test:8443/simple\nextra-index-url =
    https://one.corp.test/simple\n    # https://HUSH@old.test\n    https://HUSH@two.corp.test/simple\ntimeout = 9\n`,
  '.config/uv/uv.toml': '[[index]]\nurl = "https://me:HUSH@uv.corp.test/simple"\ndefault = true\n',
  '.condarc': 'channels:\n  - https://conda.corp.test/t/HUSH-1234-abcd/main\n',
  '.config/mise/config.toml': '[tools]\nnode = "22"\nkeycloak = "1"\n[env]\nDATABASE = "HUSH"\n',
  '.cargo/config.toml': `[source.crates-io]\nreplace-with = "corp"\n[registries.corp]
index = "sparse+https://crates.corp.test/index/"\ntoken = "HUSH"\n`,
  '.cargo/credentials.toml': 'token = "HUSH"\n',
  '.config/go/env': 'GOPROXY=https://me:HUSH@go.corp.test,direct\nGOPRIVATE=corp.test/*\nGOMODCACHE=/cache\n',
  '.m2/settings.xml': `<?xml version="1.0"?><settings><!-- HUSH --><localRepository>/cache</localRepository>
<servers><server><id>corp</id><username>me</username><password>HUSH</password><configuration><httpHeaders>
<property><name>X</name><value>HUSH</value></property></httpHeaders></configuration></server></servers>
<mirrors><mirror><id>corp</id><mirrorOf>*</mirrorOf><url>https://maven.corp.test/</url></mirror>
<mirror><id>blocked</id><url>http://0.0.0.0/</url></mirror></mirrors>
<profiles><profile><properties><sonar.login>HUSH</sonar.login></properties></profile></profiles></settings>`,
  '.gradle/gradle.properties': `org.gradle.caching=true\nnexusPwd=HUSH\nsystemProp.https.proxyPassword=HUSH
nexusUrl=https\\://me\\:HUSH@gradle.corp.test/\n`,
  '.bundle/config': 'BUNDLE_GEMS__CORP__TEST: "me:HUSH"\nBUNDLE_JOBS: "4"\n',
  '.gemrc': ':sources:\n  - https://HUSH@gems.corp.test/\n',
  'certs/ca.pem': CERTIFICATE,
  'certs/both.pem': `${CERTIFICATE}-----BEGIN PRIVATE KEY-----\nHUSH\n`,
};

const VARIABLES = {
  SCOPED: 'scoped.corp.test',
  NPM_TOKEN: 'HUSH',
  PIP_EXTRA_INDEX_URL: 'https://HUSH@three.corp.test/',
  MAVEN_OPTS: '-Xmx2g -Dapi.token=HUSH -javaagent:/home/me/agent.jar -Dhttps.proxyHost=proxy.test -Dcolour="dark red"',
};

function livedIn(settings = SETTINGS) {
  const world = new World({ git: false });
  for (const [path, text] of Object.entries(settings)) world.write(join(world.home, path), text);
  return world;
}

function plan(world, request = {}, env = {}) {
  const asked = { command: ['true'], dir: world.project, ...request };
  return planLaunch({ request: asked, env: { ...world.env, ...VARIABLES, ...env }, purpose: 'preview' });
}

test('settings come along without any secret, and what stayed behind is named', async () => {
  const world = livedIn();
  const planned = await plan(world, {}, { CURL_CA_BUNDLE: join(world.home, 'certs/both.pem') });
  assert.not.match(JSON.stringify(planned), 'HUSH');
  const { files } = planned.tools;
  const certificate = `/run/sandmux-certificates${world.home}/certs/ca.pem`;
  assert.equal(files['.npmrc'].trim().split('\n'), [
    'registry=https://npm.corp.test/',
    '@keystone:registry=https://scoped.corp.test/npm/',
    'ignore-scripts=true',
    `cafile=${certificate}`,
  ]);
  assert.ok(planned.mounts.some(({ target, writable }) => target === certificate && !writable));
  assert.match(files['.config/pip/pip.conf'], /=\s+https:\/\/one\S+\n +https:\/\/two\S+\ntimeout = 9/);
  assert.match(files['.config/mise/config.toml'], /node = "22"\s+keycloak/);
  assert.is(files['.config/go/env'], 'GOPROXY=https://go.corp.test,direct\nGOPRIVATE=corp.test/*\n');
  assert.match(files['.m2/settings.xml'], /<username>me<[^]*<mirrorOf>\*</);
  assert.not.match(files['.m2/settings.xml'], 'localRepository');
  assert.match(files['.bundle/config'], 'BUNDLE_JOBS');
  assert.is(planned.env.MAVEN_OPTS, '-Xmx2g -Dcolour="dark red"');
  assert.is(planned.env.CURL_CA_BUNDLE, undefined);

  const [tokens, whole, proxy] = planned.leftOut;
  assert.match(tokens, /^The tokens in .*~\/\.npmrc.*PIP_EXTRA_INDEX_URL.*~\/\.m2\/settings\.xml/);
  assert.match(whole, '~/certs/both.pem, ~/.cargo/credentials.toml');
  assert.match(proxy, /^The proxy in ~\/\.npmrc.*Set HTTPS_PROXY/);
});

test("the user's registries belong to their sets, and a role profile's list gains only npm's", async () => {
  const world = livedIn();
  const corporate = async (profile) =>
    (await plan(world, { profile })).network.allowedDomains.flatMap(
      (host) => /^(\w+)\.corp\.test$/.exec(host)?.[1] ?? [],
    );
  assert.equal(
    (await corporate('default')).sort().join(' '),
    'bun crates gems go gradle maven npm one pip scoped three two uv yarn',
  );
  assert.equal((await corporate('coding')).sort(), ['bun', 'npm', 'scoped', 'yarn']);
  const { network } = await plan(world);
  assert.equal(network.proxy.endpoints, [{ host: 'pip.corp.test', port: 8443 }]);
  assert.equal(network.bridgedPorts, [network.proxy.port]);
});

test('a token that is written as a variable comes along once that variable is passed', async () => {
  const { tools } = await plan(livedIn(), { env: ['NPM_TOKEN'] });
  assert.match(tools.files['.npmrc'], '//other.test/:_authToken=${NPM_TOKEN}\n');
  assert.not.match(JSON.stringify(tools), 'HUSH');
});

test("under an open network the user's own proxy comes along, without its password", async () => {
  const { env, tools } = await plan(
    livedIn(),
    { profile: 'research' },
    { HTTPS_PROXY: 'http://me:HUSH@proxy.test:3128' },
  );
  assert.is(env.HTTPS_PROXY, 'http://proxy.test:3128');
  assert.match(tools.files['.npmrc'], 'https-proxy=http://proxy.test\n');
});

test('a damaged file, and one behind a link that a sandbox can change, are named and not read', async () => {
  const world = livedIn({
    '.cargo/config.toml': 'token = "HUSH',
    'private/go': 'GOFLAGS=HUSH\n',
    '.config/go/keep': '',
  });
  symlinkSync(join(world.home, 'private/go'), join(world.project, 'go-env'));
  symlinkSync(join(world.project, 'go-env'), join(world.home, '.config/go/env'));
  const planned = await plan(world);
  assert.not.match(JSON.stringify(planned), 'HUSH');
  assert.match(
    planned.leftOut.join('\n'),
    /config\.toml stays outside, because it cannot be read.*\n.*go\/env stays.*link/,
  );
});

test.run();
