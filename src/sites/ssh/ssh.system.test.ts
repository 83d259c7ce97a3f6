import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { addSshSite, type SshHost } from '../../../fixtures/sshd/index.ts';
import { SITE_HOME } from './command.ts';

const test = tests('ssh sites');

async function refusal(world: World, args: string[], code = 1): Promise<string> {
  const outcome = await world.sandmux(args);
  assert.is(outcome.code, code, outcome.stderr);
  return outcome.stderr + outcome.stdout;
}

function startScript({ world }: SshHost): string {
  const own = readdirSync(join(world.home, SITE_HOME)).find((name) => name !== 'versions');
  return join(world.home, SITE_HOME, own ?? '', 'start');
}

test.asRoot('setup says what the host lacks, and a host with another version works or names the cure', async () => {
  const world = new World();
  const host = await addSshSite(world, { setUp: false });
  assert.match(await refusal(world, ['new', '--on', 'bog', 'sh'], 2), 'Did you mean "big"?');
  assert.match(await refusal(world, ['new', '--on', 'big', 'sh']), /not set up there\n.*sandmux site setup big/);
  assert.equal(await world.json(['list', '--json']), []);

  await world.ok(['config', 'set', 'sites.big.ssh', 'me@127.0.0.1:22']);
  assert.match(await refusal(world, ['site', 'setup']), 'config set sites.big.ssh ssh://me@127.0.0.1:22`');
  await world.ok(['config', 'set', 'sites.big.ssh', 'big']);

  const node = host.world.program('node', 'exit 1');
  assert.match(await refusal(world, ['site', 'setup']), 'no Node.js of version 20.19');
  rmSync(node);
  const logind = host.world.program('busctl', 'echo b true');
  assert.match(await refusal(world, ['site', 'setup']), 'loginctl enable-linger');
  rmSync(logind);
  host.world.write('../.bashrc', 'echo Welcome; printf "no new line"\n');
  assert.match(await world.ok(['site', 'setup']), /· claude +claude is not on PATH/);
  const { ok, profile } = await world.json(['site', 'test', '--json']);
  assert.equal([ok, profile.passed, profile.runtime], [true, true, 'bwrap']);

  const missing = await refusal(world, ['new', '--on', 'big', 'claude']);
  assert.match(missing, /at big: claude: command not found\n.*Install.*\n.*`sandmux site setup big`/);
  assert.equal(await world.json(['list', '--json']), []);

  const script = readFileSync(startScript(host), 'utf8');
  const stateWith = async (from: string, to: string, expected: RegExp): Promise<void> => {
    const edit = `{ read -r _; read -r line; printf '\\n%s\\n' "$line" | sed 's/${from}/${to}/'; exec cat; }`;
    host.world.write(startScript(host), `${script.trimEnd()} | ${edit}\n`);
    host.link.cut();
    host.link.restore();
    await until(`site list to say ${expected}`, async () => expected.test(await world.ok(['site', 'list'])));
  };
  await stateWith('"protocol":1,"version":"[^"]*"', '"protocol":2,"version":"9.0.0"', /has sandmux 9\.0\.0, which/);
  assert.match(await refusal(world, ['new', '--on', 'big', 'sh']), 'Run `sandmux site setup big`');
  await stateWith('"version":"[^"]*"', '"version":"0.9.0","more":1', / reachable/);
  await world.ok(['new', '--on', 'big', 'sh']);
});

test.asRoot("the user's jump host is used, their agent stays here, and a dead site slows no other", async () => {
  const world = new World();
  const [gate, host] = [
    await addSshSite(world, { name: 'gate', setUp: false }),
    await addSshSite(world, { setUp: false }),
  ];
  await gate.forward(host.link.port);
  const wishes = 'ProxyJump gate\nForwardAgent yes\nRequestTTY force\nRemoteCommand tmux attach';
  world.write(host.sshConfig, `Host big\n${wishes}\n${world.read(host.sshConfig)}`);
  world.env.SSH_AUTH_SOCK = join(world.runtimeDir, 'agent');
  await world.sh('ssh-agent -a "$SSH_AUTH_SOCK" >/dev/null 2>&1');
  host.world.write('../.bashrc', 'echo "agent:$SSH_AUTH_SOCK" >>~/logins\n');
  host.world.write('../.tmux.conf', 'run-shell "touch ~/tmux-conf-was-read"\n');
  await world.ok(['site', 'setup', 'big']);
  await world.ok(['new', '--on', 'big', '-n', 'far', 'sh']);
  assert.ok(gate.link.counts.connections > 0);
  assert.equal(new Set(host.world.read('../logins').trim().split('\n')), new Set(['agent:']));
  assert.not(readdirSync(host.world.home).includes('tmux-conf-was-read'));

  // These would never end if they waited for the site.
  gate.link.freeze();
  await world.ok(['new', '-n', 'near', 'sh']);
  await world.ok(['stop', 'near']);
  await until('far to be unreachable', async () => /far .*bwrap on big .*unreachable/.test(await world.ok(['list'])));
  gate.link.restore();
  assert.is(await world.ok(['shell', 'far', 'echo', 'still here']), 'still here');
});

test.asRoot('a new host key and a passphrase are asked for on a terminal, and nowhere else', async () => {
  const world = new World();
  const host = await addSshSite(world, { setUp: false });
  const known = world.read('../.ssh/big.known');
  await world.sh('ssh-keygen -q -p -N secret -f ~/.ssh/big; : >~/.ssh/big.known');
  assert.match(await refusal(world, ['site', 'setup']), /Host key verification failed[^]*`ssh big`/);

  const terminal = await world.terminal(['sandmux', 'site', 'setup'], { columns: 120, rows: 60 });
  for (const [question, answer] of [
    ['continue connecting', 'yes'],
    ['Enter passphrase', 'secret'],
  ]) {
    await terminal.sees(question);
    await terminal.type(`${answer}\r`);
  }
  assert.match(await terminal.sees('[exit'), /big is ready[^]*\[exit 0\]/);
  await world.ok(['new', '--on', 'big', 'sh']);

  host.link.cut();
  host.link.restore();
  world.write('../.ssh/big.known', known);
  await until('the refusal', async () => (await world.ok(['site', 'list'])).includes('Permission denied'));
  assert.match(await refusal(world, ['new', '--on', 'big', 'sh']), 'ssh-add');
});

test.run();
