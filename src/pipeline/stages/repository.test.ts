import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles } from '../../../fixtures/review.ts';

const test = tests('the repository in a sandbox');
const WRITABLE_GIT = '[sandbox]\ngit = "read-write"\n';
const COMMIT = 'git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Inside';
const READING = ['git status', 'git diff HEAD', 'git log'];

/** Tries each command in one sandbox, and expects the first list to work and the second to fail. */
async function expectInside(world, working, failing, options) {
  const script = 'for attempt; do if sh -c "$attempt" >/dev/null 2>&1; then printf "%s\\n" "$attempt"; fi; done';
  const output = await world.ok(['run', 'sh', '-c', script, 'sh', ...working, ...failing], options);
  assert.equal(output.split('\n'), working);
}

test('.git and what the host runs are read-only', async () => {
  const world = new World();
  const files = [
    ...['.envrc', '.mcp.json', '.vscode/tasks.json', '.idea/x', '.claude/settings.json', 'opencode.json'],
    ...['mise.toml', '.mise.toml', 'mise.local.toml', '.config/mise/config.toml'],
  ];
  const hooks = ['tools/husky/_/pre-commit', 'tools/husky/pre-commit', 'shared.gitconfig', 'tools/linked-hook'];
  await commitFiles(world, Object.fromEntries([...files, ...hooks].map((file) => [file, ''])));
  await world.sh(`git config include.path ../shared.gitconfig; git config -f shared.gitconfig core.hooksPath tools/husky/_
      ln -s ../../tools/linked-hook .git/hooks/pre-push`);
  const before = await world.sh('ls -A . .git');
  await expectInside(
    world,
    [...READING, 'echo x >> README.md', 'touch tools/new'],
    [
      COMMIT,
      'mv .git moved',
      'mv tools moved',
      'rm .envrc',
      ...[...files, ...hooks].map((file) => `echo x >> ${file}`),
    ],
  );
  assert.is(await world.sh('ls -A . .git'), before, 'no placeholder is left');
});

test('unprotected_paths frees a path', async () => {
  const world = new World({ settings: '[sandbox]\nunprotected_paths = [".vscode"]\n' });
  await commitFiles(world, { '.vscode/tasks.json': '', '.envrc': '' });
  await expectInside(world, ['echo x >> .vscode/tasks.json'], ['echo x >> .envrc']);
});

test('around a subfolder the checkout is read-only', async () => {
  const world = new World();
  await commitFiles(world, { 'sub/a': '' });
  const cwd = join(world.project, 'sub');
  await expectInside(world, [...READING, 'touch b', 'cat ../README.md'], ['touch ../b', COMMIT], { cwd });
});

test('git reads in a worktree of a bare repository and in a submodule, whose .git files are read-only', async () => {
  const world = new World();
  await world.sh(`git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../linked main
    git -c protocol.file.allow=always submodule -q add ../bare.git libs/one; git commit -qm Submodule`);
  for (const cwd of [join(world.home, 'linked'), join(world.project, 'libs/one')]) {
    await expectInside(world, [...READING, 'touch new'], ['echo x > .git', 'rm .git', COMMIT], { cwd });
  }
  await expectInside(world, [...READING, 'touch libs/one/new'], ['echo x > libs/one/.git', 'mv libs/one libs/two']);
});

test('with git read-write it commits, and cannot change hooks or configuration', async () => {
  const world = new World({ settings: WRITABLE_GIT });
  await world.sh(`git clone -q --bare . ../bare.git; git worktree add -q ../linked
    git -c protocol.file.allow=always submodule -q add ../bare.git libs/one; git commit -qm Submodule`);
  const controls = ['config', 'hooks/pre-commit', 'modules/libs/one/config', 'worktrees/linked/commondir'];
  await expectInside(
    world,
    [COMMIT, `cd libs/one && ${COMMIT}`, 'git switch -c topic'],
    ['git config a.b c', 'mv .git moved', 'mv .git/modules .git/m', ...controls.map((file) => `echo >> .git/${file}`)],
  );
  const own = '"$(git rev-parse --git-dir)"';
  await expectInside(
    world,
    [COMMIT],
    ['git config a.b c', `echo >> ${own}/commondir`, `touch ${own}/../../hooks/x`, `touch ${own}/../../index`],
    { cwd: join(world.home, 'linked') },
  );
  assert.is(await world.sh('git log -1 --format=%s topic; git log -1 --format=%s linked'), 'Inside\nInside');
});

test('every repository that is writable inside is protected like the workspace, wherever it is mounted', async () => {
  const mounts = 'mounts = ["~/library:rw", "~/code:/elsewhere:rw", "~/remote.git:rw"]\n';
  const world = new World({ settings: `[sandbox]\n${mounts}` });
  await world.sh(`git init -q --bare ~/remote.git
    for dir in ~/library ~/code/org/deep libs/vendored; do git init -q $dir; touch $dir/.envrc; done`);
  const checkouts = ['~/library', '/elsewhere/org/deep', 'libs/vendored'];
  const writes = checkouts.flatMap((dir) =>
    ['.git/config', '.git/hooks/pre-commit', '.envrc'].map((file) => `echo >> ${dir}/${file}`),
  );
  const attacks = [
    ...writes,
    'mv /elsewhere/org /elsewhere/moved',
    'mv ~/library/.git ~/library/old',
    'touch ~/remote.git/hooks/update',
  ];
  const commits = checkouts.map((dir) => `cd ${dir} && ${COMMIT}`);
  await expectInside(
    world,
    [...checkouts.map((dir) => `touch ${dir}/work`), 'git push ~/remote.git main'],
    [...attacks, ...commits],
  );
  world.write(world.settingsFile, WRITABLE_GIT + mounts);
  await expectInside(world, commits, attacks);
  const { stderr } = await world.sandmux([
    'run',
    'sh',
    '-c',
    'echo .. > /elsewhere/org/deep/.git/commondir; git init -q ~/library/new',
  ]);
  assert.match(stderr, /commondir appeared during this session[^]*library\/new\/.git was created/);
});

test('a repository behind many folders of a --mount is protected, or the launch says that it may not be', async () => {
  const world = new World();
  await world.sh(
    `mkdir ~/code; cd ~/code; git init -q big; git init -q org/team/deep; seq -f big/%g 400 | xargs mkdir`,
  );
  const attempts = 'cd ~/code/org/team/deep; touch work; ! echo >> .git/config';
  const run = () => world.sandmux(['run', '--mount', '~/code:rw', 'sh', '-ec', attempts]);
  const first = await run();
  assert.is(first.code, 0, first.stderr);
  assert.not.match(first.stderr, 'too many folders');
  await world.sh('cd ~/code; seq 2000 | xargs mkdir');
  assert.match((await run()).stderr, 'code has too many folders to search');
});

test('a commondir that appears in a writable .git is set aside', async () => {
  const world = new World({ settings: WRITABLE_GIT });
  const { stderr } = await world.sandmux(['run', 'sh', '-c', 'echo ../elsewhere > .git/commondir']);
  assert.match(stderr, /commondir appeared during this session.*renamed/);
  assert.not(existsSync(join(world.project, '.git/commondir')));
});

test('a protected name that is a link does not bring its target in', async () => {
  const world = new World();
  const secret = world.write('../private/key', 'secret');
  await world.sh(`ln -s ${secret} .envrc; ln -s ../private .vscode; touch real.json; ln -s real.json .mcp.json`);
  await expectInside(
    world,
    ['test -L .envrc'],
    ['cat .envrc', 'cat .vscode/key', `cat ${secret}`, 'echo >> .mcp.json'],
  );
  const { stderr } = await world.sandmux(['run', 'sh', '-c', 'rm .envrc; echo x > .envrc']);
  assert.match(stderr, '.envrc was replaced during this session');
});

test('the user is told of a protected file or a .git that a session created, and of nothing else', async () => {
  const world = new World();
  await world.sh('git init -q old/repository');
  const { stderr } = await world.sandmux(['run', 'sh', '-c', 'touch .envrc plain; git init -q deep/er']);
  assert.equal(stderr.match(/\S+(?= was created)/g), ['.envrc', 'deep/er/.git']);
});

test('the user is told when replacing a protected file from outside has taken its mount away', async () => {
  const world = new World({ settings: WRITABLE_GIT });
  const running = world.sandmux(['run', 'sh', '-c', 'touch begun; until test -e done; do sleep 0.05; done']);
  await until('the sandbox to run', () => existsSync(join(world.project, 'begun')));
  await world.sh('git config a.b c; touch done');
  assert.match((await running).stderr, '.git/config was replaced during this session from outside');
});

test('a planted .git does not bring another repository into the next sandbox', async () => {
  const world = new World({ git: false });
  await world.sh('git init -q ../other');
  await world.ok(['run', 'sh', '-c', `echo "gitdir: ${world.home}/other/.git" > .git`]);
  const { code, stderr } = await world.sandmux(['run', 'test', '-e', `${world.home}/other/.git/HEAD`]);
  assert.is(code, 1);
  assert.match(stderr, 'does not lead back to it');
});

test.run();
