import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { freezeThenKill } from '../../../fixtures/faults/freeze.ts';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitPackages } from '../../../fixtures/packages.ts';
import { commitFiles, workOn } from '../../../fixtures/review.ts';
import { BOUNDS, trimResults } from '../../git/worktrees/setup-results/store.ts';

const test = tests('the kept result of setup');
const SKIPPED = 'setup is skipped';

const settingsFor = (setup, more = '', inputs = ['lock']) =>
  `[sandbox]\nsetup = ${JSON.stringify(setup)}\nsetup_inputs = ${JSON.stringify(inputs)}\n${more}\n`;

async function project(setup, more, inputs) {
  const world = new World({ settings: settingsFor(setup, more, inputs) });
  await commitFiles(world, { lock: 'one\n', '.gitignore': 'deps\n.env\n' });
  let count = 0;
  /** Runs a script in a new worktree. */
  const launch = async (script = 'true', { branch = `b${++count}`, options = [] } = {}) => {
    const { code, stdout, stderr } = await world.sandmux(['run', '-w', branch, ...options, 'sh', '-ec', script]);
    assert.is(code, 0, stderr);
    const hasRun = stderr.includes('sandmux: setup: ');
    assert.is(stderr.includes(SKIPPED), !hasRun, stderr);
    return { hasRun, stderr, output: stdout.trim(), dir: /the work is in (.*), on/.exec(stderr)[1] };
  };
  return { world, launch };
}

function keptBeside(dir) {
  const folder = join(dirname(dir), 'setup-results');
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

test("a second worktree and the merge check get npm's packages and a venv, as they were before the agent ran", async () => {
  const setup = 'echo >> ~/runs; npm ci --offline --no-audit && python3 -m venv --without-pip .venv';
  const use =
    'test "$(node_modules/.bin/greet-node)" = "$PWD/node_modules/greet"; . .venv/bin/activate; ' +
    'test "$(python -c "import sys; print(sys.prefix)")" = "$PWD/.venv"; test "$(wc -l < ~/runs)" = 1';
  const check = `check = ${JSON.stringify(`set -e; ${use}`)}`;
  const world = new World({ settings: settingsFor(setup, check, ['package*.json']) });
  await commitPackages(world);
  const first = await workOn(world, 'first', 'echo broken > node_modules/greet/index.js; touch work');
  const { stderr } = await world.sandmux(['new', '-n', 'b', '-w', 'second-one', 'sh', '-ec', use]);
  assert.is(stderr.split(SKIPPED).length, 2, stderr);
  const second = await world.untilStatus('b', 'stopped', 'failed');
  assert.is(second.exitCode, 0, await world.logs('b'));
  assert.is(statSync(join(second.dir, 'node_modules/greet/index.js')).nlink, 1);
  await world.sh('echo broken > node_modules/greet/index.js', { cwd: second.dir });
  assert.not.match((await world.json(['plan', '--json', '-w', 'second-one', 'true'])).argv.join(), 'npm ci');
  await world.ok(['merge', '--rm', 'first']);
  await world.ok(['rm', 'b']);
  assert.equal(readdirSync(dirname(first.dir)), ['setup-results']);
});

test('setup runs again when an input, a copied file, a variable, the profile or the home is another', async () => {
  const { world, launch } = await project(
    'cat lock .env > deps',
    'copy_files = [".env"]\n[profiles.other]\nnetwork = "denied"',
  );
  world.write('.env', 'KEY=1\n');
  const { dir } = await launch();
  assert.equal(readdirSync(join(keptBeside(dir)[0], 'files')), ['deps']);
  await commitFiles(world, { 'README.md': 'More\n' });
  assert.not((await launch('test -s deps')).hasRun);
  assert.ok((await launch('true', { options: ['--profile', 'other'] })).hasRun);
  assert.ok((await launch('true', { options: ['-e', 'MODE=test'] })).hasRun);
  world.write('.env', 'KEY=2\n');
  assert.is((await launch('cat deps')).output, 'one\nKEY=2');
  await commitFiles(world, { lock: 'two\n' });
  assert.is((await launch('cat deps')).output, 'two\nKEY=2');
  assert.is(keptBeside(dir).length, BOUNDS.perProject);
  await world.sh(`rm -rf ${world.dataDir}/homes`);
  assert.equal([(await launch()).hasRun, (await launch()).hasRun], [true, false]);
});

test("what setup makes of an agent's code is never kept: not on its branch, in its merge check or at its restart", async () => {
  const { world, launch } = await project('sh install.sh', 'check = "false"');
  await commitFiles(world, { 'install.sh': 'echo good > deps\n' });
  const { dir } = await workOn(world, 'a', 'echo "echo bad > deps" > install.sh');
  await world.sh(`rm -r ${keptBeside(dir)[0]} ${dir}.setup/done`);
  await world.ok(['restart', 'a']);
  await world.untilStatus('a', 'stopped');
  assert.is((await world.sandmux(['merge', 'a'])).code, 1);
  await world.sh('git branch further a');
  assert.is((await launch('cat deps', { branch: 'further' })).output, 'bad');
  assert.equal(keptBeside(dir), []);

  // Nor does a result leave a base that the user has only tried.
  await world.sh('git switch -qc trial a');
  await launch();
  assert.is(keptBeside(dir).length, 1);
  await world.sh('git switch -q main');
  assert.is((await launch('cat deps')).output, 'good');
});

test('paths are mended in scripts and links, a rewritten input comes along, and no link is followed', async () => {
  const { world, launch } = await project(`mkdir -p deps/__pycache__; echo "echo $PWD" > deps/shim; chmod 555 deps/shim
    ln deps/shim deps/twin; ln -s "$PWD/lock" deps/own; ln -s ~/private deps/out; echo pinned >> lock
    printf '\\0%s' "$PWD" > deps/__pycache__/a.pyc; printf x > "deps/$(printf '\\377')"; echo new > made`);
  world.write('../private/key', 'not for sandboxes');
  await launch();
  const { hasRun, output, dir } = await launch('deps/shim; deps/twin; cat deps/own made; find deps | wc -l');
  assert.equal([hasRun, output], [false, `${dir}\n${dir}\none\npinned\nnew\n7`]);
  await commitFiles(world, { made: 'tracked\n' });
  assert.match((await launch()).stderr, 'cannot be used: this worktree has a made of its own');
});

test('a result that a copy cannot stand in for is not kept, and the launch says why', async () => {
  const { world, launch } = await project('true');
  world.write('.env', 'KEY=1\n');
  world.env.MY_TOKEN = 'a-token-of-the-user';
  const cases = {
    true: 'it made nothing',
    'echo more >> README.md': 'it changed README.md',
    'touch deps; echo more >> .env': 'it changed .env',
    'mkdir deps; mkfifo deps/pipe': 'deps/pipe is a repository, a pipe',
    'git init -q deps/lib': 'deps/lib/.git is a repository',
    'touch .envrc': 'it made .envrc',
    'printf "\\0$PWD" > deps': "deps holds its worktree's path",
    'echo $MY_TOKEN > deps': "deps holds one of the session's secrets",
    'touch deps; mkdir -p ~/.cache/pypoetry/virtualenvs/shop': 'it made ~/.cache/pypoetry/virtualenvs/shop',
  };
  for (const [setup, reason] of Object.entries(cases)) {
    world.write(world.settingsFile, settingsFor(setup, 'copy_files = [".env"]\nenv = ["MY_TOKEN"]'));
    const { stderr, dir, output } = await launch('echo started');
    assert.match(stderr, `not kept for later worktrees: ${reason}`);
    assert.equal([output, keptBeside(dir), existsSync(`${dir}.copy`)], ['started', [], false]);
  }
  world.write(world.settingsFile, settingsFor('touch deps', '', ['lock', '*.lokc']));
  const { stderr, dir } = await launch();
  assert.match(stderr, 'no file matches *.lokc');
  assert.equal(keptBeside(dir), []);
});

test('two launches at once keep one whole result, and one that is damaged, old or too large goes', async () => {
  const meet = 'touch ~/met-$(basename $PWD); until [ $(ls ~/met-* | wc -l) -ge 2 ]; do sleep 0.05; done';
  const { world, launch } = await project(`${meet}; mkdir deps; seq 9 > deps/file`);
  const [{ dir, stderr }, other] = await Promise.all([launch(), launch()]);
  assert.not.match(stderr + other.stderr, 'not kept');
  const [kept, ...others] = keptBeside(dir);
  assert.equal([others, (await launch('seq 9 | cmp - deps/file')).hasRun], [[], false]);
  const note = join(kept, 'result.json');
  const old = { ...JSON.parse(world.read(note)), madeAt: Date.now() - BOUNDS.days * 86_400_000 };
  for (const text of ['{', JSON.stringify(old)]) {
    world.write(note, text);
    assert.ok((await launch()).hasRun);
  }
  await trimResults(world.env);
  assert.equal(keptBeside(dir), [kept]);
  await trimResults(world.env, { ...BOUNDS, bytes: 10 });
  assert.equal(keptBeside(dir), []);
});

test('nothing is kept of a worktree that a second command has entered', async () => {
  const { world, launch } = await project('mkdir deps || exit 0; until [ -e deps/touched ]; do sleep 0.05; done');
  const first = launch('true', { branch: 'same' });
  const listing = () => world.exec(['sh', '-c', 'ls -d ~/sandmux-worktrees/*/*/deps']);
  await until('setup to begin', async () => (await listing()).code === 0);
  await launch('touch deps/touched', { branch: 'same' });
  const { stderr, dir } = await first;
  assert.match(stderr, 'another command was started in the worktree');
  assert.equal(keptBeside(dir), []);
});

test('a supervisor that is killed while it copies keeps nothing, and the session starts again', async () => {
  const { world, launch } = await project('touch deps; until [ -e ~/go ]; do sleep 0.05; done');
  await world.ok(['new', '-n', 'a', '-w', 'a', 'echo', 'started']);
  const { dir } = await world.session('a');
  await freezeThenKill(world, 'a', async () => {
    await world.sh(`cd ${world.dataDir}/homes/*/home; touch go`);
    await until('setup to end', () => existsSync(`${dir}.setup/done`));
    world.write(`${dir}.copy/half/files/deps`, '');
  });
  await world.untilStatus('a', 'stopped', 'failed');
  await world.ok(['restart', 'a']);
  await world.untilLogs('a', 'started');
  assert.ok((await launch()).hasRun);
  await world.ok(['rm', 'a']);
  assert.not(existsSync(`${dir}.copy`));
});

test.run();
