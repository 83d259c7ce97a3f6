import { existsSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import type { SessionJson } from '../records/session.ts';

const test = tests('fork and --adopt');
const ID = '0123abcd-0000-4000-8000-000000000000';
const FILES = `find . -name .git -prune -o -mindepth 1 -printf '%p %y %m %l\\n' | sort; cat README.md crlf .env; git status --short; git log --format=%s`;

async function refused(world: World, args: string[], code: number, message: RegExp): Promise<void> {
  const outcome = await world.sandmux(args);
  assert.is(outcome.code, code, outcome.stderr);
  assert.match(outcome.stderr, message);
}

test('a fork has the commits, the uncommitted files and the base of its original, and outlives it', async () => {
  const world = new World({ settings: '[sandbox]\ncopy_files = [".env"]\n' });
  await world.sh(`mkdir ../outside; echo .env > .gitignore; echo '* text=auto' > .gitattributes; echo A > .env
    touch gone; git add .; git commit -qm Second`);
  const { dir } = await world.json<SessionJson>(['new', '--json', '-w', 'a', 'cat']);
  const change = `ln -s ${world.home}/outside link; git add link; git commit -qm Link; rm link gone; mkdir link
    echo x > link/file; echo more >> README.md; printf 'a\\r\\n' > crlf; chmod 600 crlf; echo B > .env; ln -s /nowhere dangling`;
  await world.sh(`${change}\ncd ${world.project}; git switch -qc elsewhere`, { cwd: dir });
  const original = await world.sh(FILES, { cwd: dir });

  const fork = await world.json<SessionJson>(['fork', 'a', 'b', '--json']);
  assert.equal([await world.sh(FILES, { cwd: fork.dir }), await world.sh(FILES, { cwd: dir })], [original, original]);
  assert.is(await world.sh('ls ../outside'), '');
  await refused(world, ['fork', 'a', 'b'], 2, /already a session named/);
  await refused(world, ['fork', 'a', 'main'], 2, /already a branch named main/);

  await world.ok(['rm', '--force', 'a']);
  await world.sh('git branch -qD a; git gc -q --prune=now');
  await world.ok(['merge', 'b', '-m', 'Work']);
  assert.is(await world.sh('git show main:link/file'), 'x');
});

test("a session in the user's own checkout is forked into a worktree, and a fork that cannot start leaves nothing", async () => {
  const world = new World();
  const program = world.program('tool', 'exec cat');
  await world.ok(['new', '-n', 'a', 'tool']);
  world.write('draft', 'text');
  const fork = await world.json<SessionJson>(['fork', 'a', 'b', '--json']);
  assert.equal([world.read(`${fork.dir}/draft`), await world.sh('git status -sb')], ['text', '## main\n?? draft']);
  await world.sh(`rm ${program}`);
  await refused(world, ['fork', 'a', 'c'], 1, /tool/);
  assert.equal([await world.session('c'), await world.sh('git branch --list c')], [undefined, '']);
  assert.is(await world.sh('git worktree list | wc -l'), '2');
});

test('what its original has landed by a squash is no change of a fork', async () => {
  const world = new World();
  const { dir } = await world.json<SessionJson>(['new', '--json', '-w', 'a', 'cat']);
  await world.sh('echo 1 > file; git add .; git commit -qm One', { cwd: dir });
  await world.ok(['merge', 'a', '--squash', '-m', 'Squashed']);
  world.write(`${dir}/file`, '2\n');
  await world.ok(['fork', 'a', 'b']);
  assert.match(await world.ok(['diff', 'b']), '\n-1\n+2');
});

test('--adopt refuses what it cannot copy, before anything is made', async () => {
  const world = new World();
  installStandIn(world, 'claude', 'opencode');
  await refused(world, ['new', '--adopt', '../x', 'claude'], 2, /not the id of a conversation/);
  await refused(world, ['new', '--adopt', ID, 'claude'], 1, /no conversation .* in ~\/.claude\/projects/);
  await refused(world, ['new', '--adopt', ID, 'opencode'], 2, /cannot copy a conversation of opencode/);
  await refused(world, ['run', '--adopt', ID, 'claude'], 125, /sandmux new --adopt/);
  world.write(`../moved/projects/p/${ID}.jsonl`, '{}\n');
  const env = { CLAUDE_CONFIG_DIR: `${world.home}/moved` };
  assert.match(await world.ok(['plan', '--adopt', ID.toUpperCase(), 'claude'], { env }), '--resume=');
  assert.equal([await world.json(['list', '--json']), existsSync(`${world.dataDir}/homes`)], [[], false]);
});

test.run();
