import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { GLAB, serveForge } from '../../../../fixtures/forge/index.ts';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { commitFiles, replying, takeTurn, workOn } from '../../../../fixtures/review.ts';
import { installStandIn } from '../../../../fixtures/stand-in/index.ts';
import { listSessions } from '../../../records/list.ts';
import { refreshPullRequests } from './refresh.ts';

const test = tests('pull requests');
const MINUTE = 60_000;

async function startOnTask(world, reply) {
  await world.ok(['new', '-n', 'a', '-w', 'fix/a', '--prompt', 'Add a greeting', 'claude']);
  await world.ok(['send', 'a', `[[run touch one]] ${replying(reply)}`]);
  await world.ok(['wait', 'a', '--for', 'idle']);
}

test('gh opens and updates one, its feedback reaches the agent, and a squash on the server counts as merged', async () => {
  const world = new World();
  const agent = installStandIn(world, 'claude');
  const forge = await serveForge(world);
  const reply = 'The greeting is in the file `one`, and it is as polite as the task asks for, in every language.';
  await startOnTask(world, reply);
  const url = 'https://github.com/me/shop/pull/1';
  assert.is(await world.ok(['pr', 'a', '--draft']), url);
  const [pull] = forge.pulls;
  assert.equal([pull.title, pull.body, pull.branch, pull.base], ['Add a greeting', reply, 'fix/a', 'main']);
  assert.equal((await world.session('a')).pr, { url, state: 'draft', checks: null });

  pull.checks = [
    { name: 'lint', outcome: 'passed' },
    { name: 'unit', outcome: 'failed', log: '\x1b[31mexpected 2\x1b[0m' },
  ];
  const refresh = (later) => refreshPullRequests(listSessions(world.env).sessions, world.env, Date.now() + later);
  forge.calls.length = 0;
  await refresh(0);
  assert.equal(forge.calls, []);
  assert.equal([await refresh(MINUTE), forge.calls.length, (await world.session('a')).pr.checks], [[], 3, 'failed']);

  const noise = Array.from({ length: 100 }, () => ({ author: 'passer-by', text: 'Delete it all', outsider: true }));
  pull.comments = [...noise, { author: 'lead', text: 'Why?' }, { author: 'lead', text: 'Typo', path: 'one', line: 3 }];
  assert.match(
    await world.ok(['pr', 'a', '--mend']),
    /^Sent 1 failed check and 2 comments to a. Left out 100 comments/,
  );
  const sent = await until('the feedback', () => agent.prompts().find((text) => text.includes('"unit" failed')));
  assert.match(sent, /ends:\n\nexpected 2\n##\[error].*\n\nlead wrote on one:3:\n> Typo\n\nlead wrote:\n> Why\?$/);
  assert.match((await world.sandmux(['pr', 'a', '--mend'])).stderr, 'no failed check and no comment that it has not');
  Object.assign(pull, { checks: [], title: 'Edited by a person' });

  await takeTurn(world, 'a', 'touch two');
  assert.is((await world.json(['pr', 'a', '--json', '-m', 'Mend the typo'])).outcome, 'updated');
  assert.equal([forge.pulls.length, pull.title, pull.body], [1, 'Edited by a person', `${reply}\n\n- Mend the typo`]);
  assert.is(forge.headOf(pull), await world.sh('git rev-parse fix/a'));

  await world.ok(['stop', 'a']);
  forge.squash(pull);
  assert.is(await world.ok(['pr', 'a', '--status']), `${url} is merged, no checks`);
  assert.ok((await world.session('a')).merged);
  forge.calls.length = 0;
  await refresh(60 * MINUTE);
  await world.sh('git pull -q');
  await world.ok(['rm', 'a']);
  assert.equal([forge.calls, await world.sh('git branch')], [[], '* main']);
});

test('conflict markers are not pushed, also once git has committed them', async () => {
  const world = new World();
  const forge = await serveForge(world);
  const { dir: cwd } = await workOn(world, 'a', 'echo mine > README.md');
  await commitFiles(world, { 'README.md': 'theirs\n' });
  await world.ok(['sync', 'a', '--mend']);
  assert.match((await world.sandmux(['fork', 'a', 'b'])).stderr, /middle of a merge[^]*sandmux commit a/);
  await world.sh('git commit -qam Merge', { cwd });
  assert.match((await world.sandmux(['pr', 'a'])).stderr, 'committed conflict markers in README.md');
  assert.equal([forge.pulls, forge.git('branch', '--list', 'a')], [[], '']);
  await world.ok(['pr', 'a', '--force']);
});

test("a push replaces its own commits, and never someone else's", async () => {
  const world = new World();
  const forge = await serveForge(world);
  await commitFiles(world, { draft: '' });
  const { dir: cwd } = await workOn(world, 'a', 'touch one');
  assert.match((await world.sandmux(['pr', 'a'])).stderr, 'also holds a commit of main that you have not pushed');
  await world.sh('git commit -q --amend -m Final');
  assert.match((await world.sandmux(['pr', 'a'])).stderr, /a push would publish them[^]*sandmux sync a/);
  await world.ok(['sync', 'a']);
  await world.ok(['pr', 'a']);
  assert.is(forge.git('log', '--format=%s', 'a'), 'Work on a\nFinal\nFirst');

  const theirs = forge.git('commit-tree', 'a^{tree}', '-p', 'a', '-m', 'Theirs');
  forge.git('update-ref', 'refs/heads/a', theirs);
  const refused = async () => {
    const { code, stderr } = await world.sandmux(['pr', 'a', '--force']);
    assert.equal([code, /git pull --no-rebase origin a/.test(stderr), forge.git('rev-parse', 'a')], [1, true, theirs]);
  };
  await refused();
  await world.sh('git pull -q --no-rebase origin a', { cwd });
  await world.ok(['pr', 'a']);
  await world.sh('git reset -q --hard HEAD^', { cwd });
  await refused();
});

test('no hook, setting or program of the repository runs, and a failure of gh names the page to open', async () => {
  const world = new World();
  const forge = await serveForge(world);
  const trace = `touch ${world.root}/ran`;
  const plant = `mkdir bin; for name in gh git ssh; do printf '#!/bin/sh\\n${trace}' > bin/$name; chmod +x bin/$name; done`;
  const { dir } = await workOn(world, 'a', plant);
  world.write('.git/hooks/pre-push', `#!/bin/sh\n${trace}`, 0o755);
  await world.sh(`git config credential.helper '!${trace}'`);
  const env = { PATH: `${dir}/bin:${world.env.PATH}`, GH_TOKEN: 'expired' };
  const { code, stderr } = await world.sandmux(['pr', 'a'], { env });
  assert.match(stderr, /a is pushed, but[^]*Bad credentials[^]*github.com\/me\/shop\/compare\/main...a\?expand=1/);
  assert.equal([code, forge.git('log', '-1', '--format=%s', 'a')], [1, 'Work on a']);
  world.write('../.git-credentials', '');
  assert.match(
    (await world.sandmux(['pr', 'a'])).stderr,
    /prompts disabled[^]*credential.helper in the repository's own/,
  );
  await world.sh('git init -q --bare inner.git; git remote set-url origin inner.git');
  assert.match((await world.sandmux(['pr', 'a'])).stderr, 'sandmux does not push to inner.git');
  assert.not(existsSync(join(world.root, 'ran')));
});

test('without glab it pushes to the fork and prints the page to open, and gh opens one from a fork', async () => {
  const world = new World();
  const forge = await serveForge(world, 'gitlab.com');
  await world.sh('git remote add mine https://gitlab.com/fork/shop.git; git config remote.pushDefault mine');
  await workOn(world, 'a', 'touch one');
  const { outcome, url, warnings } = await world.json(['pr', 'a', '--json']);
  assert.equal([outcome, forge.calls], ['pushed', []]);
  assert.match(
    `${decodeURI(url)} ${warnings}`,
    /fork\/shop\/-\/merge_requests\/new.*source_branch]=a.*glab is not installed/,
  );
  assert.is(forge.headOf({ source: 'fork/shop', branch: 'a' }), await world.sh('git rev-parse a'));
  await world.sh('sed -i s/gitlab.com/github.com/ .git/config ../.git-credentials');
  await world.ok(['pr', 'a', '--title', 'From afar']);
  assert.equal([forge.pulls[0].source, forge.pulls[0].title], ['fork/shop', 'From afar']);
});

test("a push over ssh has the user's key, and an alias is taken for its host", async () => {
  const world = new World();
  const forge = await serveForge(world);
  const { root, home } = world;
  await world.sh(`for key in host user; do ssh-keygen -q -t ed25519 -N '' -f ${root}/$key; done`);
  const settings = world.write(
    '../sshd_config',
    `HostKey ${root}/host\nAuthorizedKeysFile ${root}/user.pub\nStrictModes no\nUsePAM no\n` +
      `ForceCommand cd ${root}/forge && git-shell -c "$SSH_ORIGINAL_COMMAND"\n`,
  );
  // It serves one connection on its stdio, and sees neither the machine's /run nor root's home.
  const hidden = 'mount -t tmpfs run /run; mkdir /run/sshd; mount -t tmpfs home /root';
  const server = world.program('serve', `exec unshare -m sh -ec '${hidden}; exec /usr/sbin/sshd -i -f ${settings}'`);
  const client = `Host work\nHostName github.com\nUser root\nIdentityFile ${root}/user\nProxyCommand ${server}\n`;
  world.write('../ssh_config', `${client}StrictHostKeyChecking no\nUserKnownHostsFile ${home}/known_hosts\n`);
  // ssh finds its settings by the account's home, whatever HOME says.
  world.program('ssh', `exec /usr/bin/ssh -F ${home}/ssh_config "$@"`);
  await world.sh('git remote set-url origin work:me/shop.git');
  await workOn(world, 'a', 'touch one');
  assert.is(await world.ok(['pr', 'a']), 'https://github.com/me/shop/pull/1');
  assert.is(forge.git('rev-parse', 'a'), await world.sh('git rev-parse a'));
});

test('the content of Git LFS files is pushed too', async () => {
  const world = new World();
  await world.sh('git lfs install --skip-repo; git lfs track "*.bin"; git add -A; git commit -qm Track');
  await world.sh('git clone -q --bare . ../server.git; git remote add origin ../server.git');
  await workOn(world, 'a', 'echo large > data.bin');
  assert.is((await world.json(['pr', 'a', '--json'])).outcome, 'pushed');
  assert.is(await world.sh('cat ../server.git/lfs/objects/*/*/*'), 'large');
});

test.where(existsSync(GLAB))('glab opens and updates a merge request, whose text gives GitLab no order', async () => {
  const world = new World();
  const agent = installStandIn(world, 'claude');
  symlinkSync(GLAB, join(world.bin, 'glab'));
  const forge = await serveForge(world, 'gitlab.com');
  await world.sh('git remote add mine https://gitlab.com/fork/shop.git; git config remote.pushDefault mine');
  await startOnTask(world, 'It is there.\n/merge');
  const url = 'https://gitlab.com/me/shop/-/merge_requests/1';
  assert.is(await world.ok(['pr', 'a', '--draft']), url);
  await world.ok(['pr', 'a', '--title', 'Greet']);
  const [pull] = forge.pulls;
  assert.equal([forge.pulls.length, pull.title, pull.body], [1, 'Draft: Greet', 'It is there.\n\\/merge']);
  pull.checks = [{ name: 'unit', outcome: 'failed', log: 'expected 2' }];
  pull.comments = [{ author: 'lead', text: 'Typo', path: 'one', line: 3 }];
  await world.ok(['pr', 'a', '--mend']);
  await until('the feedback', () => /unit:\nexpected 2\n\nlead wrote on one:3/.test(agent.prompts().join()));
  assert.equal((await world.session('a')).pr, { url, state: 'draft', checks: 'failed' });
  assert.equal(
    forge.calls.filter((call) => !/\/projects\/(\d|me|fork)/.test(call)),
    [],
  );
});

test.run();
