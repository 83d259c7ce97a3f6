import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { remoteIdentity, serveInternet, staticFiles } from '../../fixtures/network/internet.ts';
import { commitFiles } from '../../fixtures/review.ts';
import { isCarried } from '../git/core/user-settings.ts';

const test = tests('git inside works as git outside does');
const WRITABLE_GIT = '[sandbox]\ngit = "read-write"\n';

test("the user's settings, ignore file and attributes come along, through links and includes, without secrets", async () => {
  const world = new World({ settings: WRITABLE_GIT });
  world.write('../dotfiles/ignore', '\uFEFF*.secret\r\n');
  world.write('../dotfiles/attributes', '*.dat -diff\n');
  world.write('../dotfiles/work', '[user]\nemail = work@example.com\n[pull]\nrebase\n');
  world.write(
    '../.config/git/config',
    `[core]\nautocrlf = input\nattributesFile = ~/dotfiles/attributes\n[commit]\ngpgSign = true\n[credential]\nhelper = store
    [alias]\nst = status --short\npr = "!curl -H 'Authorization: token hunter2'"\n[http]\nextraHeader = Cookie: hunter2`,
  );
  await world.sh(`ln -s ../../dotfiles/ignore ~/.config/git/ignore; git config commit.gpgSign true
    git config --global includeIf.gitdir:~/project/.path dotfiles/work; touch a.secret a.private a.dat; printf 'x\\r\\n' > crlf`);
  const look =
    'git st; git check-attr diff a.dat; git hash-object crlf; git config user.email; git config --bool pull.rebase';
  const inside = await world.sandmux(['run', 'sh', '-ec', look]);
  assert.is(inside.stdout.trim(), await world.sh(look));
  assert.not.match(inside.stdout, 'a.secret');
  for (const named of ['credential.helper, http.extraheader', 'alias.pr', 'unsigned'])
    assert.match(inside.stderr, named);

  world.write('../dotfiles/other', '*.private\n');
  await world.sh("git config --global core.excludesFile '~/dotfiles/other'");
  const commit = 'git st; git commit -q --allow-empty -m Inside; ! grep -r hunter2 ~/.gitconfig ~/.config';
  assert.is(await world.ok(['run', 'sh', '-ec', commit]), '?? a.dat\n?? a.secret\n?? crlf');
});

test("git trusts the user's certificates, for all hosts or for one, and a file with a key in it stays outside", async () => {
  const world = new World({ settings: '[sandbox]\nallowed_domains = ["git.test"]\n' });
  const certificate = await serveInternet(staticFiles(join(world.home, 'served')));
  world.write('../certs/company.pem', certificate);
  world.write('../certs/with-key.pem', certificate + remoteIdentity().key);
  await world.sh('git clone -q --bare . ~/served/shop; git -C ~/served/shop update-server-info');
  const list = () => world.sandmux(['run', 'git', 'ls-remote', 'https://git.test/shop']);
  await world.sh("git config --global http.sslCAInfo '~/certs/company.pem'");
  assert.match((await list()).stdout, 'refs/heads/main');

  await world.sh("git config --global http.sslCAInfo '~/certs/with-key.pem'");
  const refused = await list();
  assert.is(refused.stdout, '');
  assert.match(refused.stderr, 'they stay outside: ~/certs/with-key.pem');
  await world.sh('git config --global http.https://git.test/.sslCAInfo ~/certs/company.pem');
  assert.match((await list()).stdout, 'refs/heads/main');
});

test('a setting is carried only if it is of a harmless kind and holds no secret', () => {
  const settings = {
    'alias.up': ['!git push https://me:pw@host/x', '!f() { PASSWORD=abc deploy; }', '!gh --with ghp_0123456789'],
    'url.https://token@host/.insteadof': ['https://host/'],
    'url.git@host:.insteadof': ['https://host/'],
    'http.https://host/.extraheader': ['Cookie: abc'],
    'http.https://token@host/.sslverify': ['false'],
    'core.sshcommand': ['ssh -i key'],
    'github.token': ['abc'],
    'diff.external': ['difft'],
  };
  for (const [key, values] of Object.entries(settings))
    for (const value of values) assert.not(isCarried(key, value), key + value);
  assert.ok(isCarried('alias.api', '!curl -H "Authorization: $TOKEN" host'));
  assert.ok(isCarried('url.https://mirror/.insteadof', 'https://host/'));
});

test('in a worktree an agent rebases and stashes, and sees refs that are packed meanwhile', async () => {
  const world = new World({ settings: WRITABLE_GIT });
  await world.sh(
    'git worktree add -q ../linked; echo main > README.md; git commit -qam Main; git config rerere.enabled true',
  );
  const cwd = join(world.home, 'linked');
  const script = `touch begun; until test -e packed; do sleep 0.05; done; rm begun packed; exec 2>&1
    echo linked > README.md; git commit -qam Linked; git rebase main || true
    echo both > README.md; git add .; GIT_EDITOR=true git rebase --continue; git commit -q --amend -m Again
    echo x >> README.md; git stash -q; git stash drop -q
    ! git pack-refs --all 2>/dev/null; ! git branch -D kept 2>/dev/null`;
  const running = world.ok(['run', 'sh', '-ec', script], { cwd });
  await until('the sandbox to run', async () => (await world.sh('ls', { cwd })).includes('begun'));
  await world.sh('git branch kept; git pack-refs --all; touch packed', { cwd });
  assert.not.match(await running, /Read-only|fatal|packed-refs/);
  assert.is(
    await world.sh('git log --format=%s linked; git branch --format="%(refname:short)"'),
    'Again\nMain\nFirst\nkept\nlinked\nmain',
  );
});

const LAYOUTS = {
  'a separate git folder': 'git clone -q --separate-git-dir ../apart . ../clone',
  'a bare repository with its worktrees beside it': `git clone -q --bare . ../all/.bare; cd ../all; echo "gitdir: ./.bare" > .git
    git worktree add -q main main; ln -s all/main ../clone`,
  "the user's own linked worktree": 'git worktree add -q ../clone',
  'a clone that borrows its objects': 'git clone -q --shared . ../middle; git clone -q --shared ../middle ../clone',
  'a sparse and partial clone': `git config uploadpack.allowFilter true
    git clone -q --filter=blob:none --sparse "file://$PWD" ../clone; git -C ../clone sparse-checkout set --sparse-index sub`,
};

for (const [layout, make] of Object.entries(LAYOUTS)) {
  test(`work is read, committed through a hook and merged from a subfolder of ${layout}`, async () => {
    const world = new World();
    await commitFiles(world, { 'sub/file': 'one\n', 'other/file': 'other\n' });
    await world.sh(make);
    const cwd = join(world.home, 'clone/sub');
    await world.sh(
      `hook=$(git rev-parse --git-path hooks)/pre-commit; printf '#!/bin/sh\\ngit diff --cached --name-only >sub/seen; git add sub/seen' >$hook; chmod +x $hook`,
      { cwd },
    );
    await world.ok(
      ['new', '-n', 'a', '-w', 'a', 'sh', '-ec', 'echo two >> file; git status -s; git log -p -1 -- file'],
      { cwd },
    );
    assert.is((await world.untilStatus('a', 'stopped', 'failed')).exitCode, 0, await world.logs('a'));
    await world.sh('echo more >> ../README.md; git commit -qanm More', { cwd });
    await world.ok(['merge', '--rm', 'a'], { cwd });
    assert.is(
      await world.sh('cat file seen; git status -s; git ls-tree -r --full-tree --name-only HEAD', { cwd }),
      'one\ntwo\nsub/file\nREADME.md\nother/file\nsub/file\nsub/seen',
    );
  });
}

test("a repository that a sandbox made does not borrow another's objects", async () => {
  const world = new World();
  await world.sh(`git init -q ../private; cd ../private; git commit -q --allow-empty -m Private
    echo "$PWD/.git/objects" > ../project/.git/objects/info/alternates`);
  const { code, stderr } = await world.sandmux(['run', 'test', '-e', join(world.home, 'private/.git/objects')]);
  assert.is(code, 1);
  assert.match(stderr, 'has no commit of it');
});

test.run();
