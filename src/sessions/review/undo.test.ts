import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, describeFiles, takeTurn, TWENTY_LINES } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('undo');

test('after an agent deletes tracked and new files, undo restores every byte and mode, and can be undone', async () => {
  const world = new World({ user: 'ordinary' });
  installStandIn(world, 'claude');
  await commitFiles(world, { 'src/tracked.txt': 'one\r\ntwo\n', '.gitattributes': '* text=auto\n' });
  const { dir } = await world.json(['new', '--json', '-n', 'a', '-w', 'a', 'claude']);
  const start = describeFiles(dir);
  const making = [
    "printf 'a\\r\\n\\0\\377' > binary; printf 'b\\r\\n' > crlf; echo x > run.sh; chmod 750 run.sh; ln -s run.sh link",
    'mkdir -m 700 private; echo key > private/key; chmod 400 private/key; echo x > "$(printf \'odd\\377\')"',
  ];
  await takeTurn(world, 'a', making.join('; '));
  const made = describeFiles(dir);
  assert.is(made['private/key'], '400 "key\\n"');
  await takeTurn(world, 'a', 'rm -rf ./*; echo x > stray');
  const wrecked = describeFiles(dir);
  assert.equal(Object.keys(wrecked), ['.gitattributes', 'stray']);

  assert.match(await world.ok(['diff', 'a', '--turn', '--stat']), /deleted +binary +binary/);
  await world.ok(['undo', 'a']);
  assert.equal(describeFiles(dir), made);
  await world.ok(['undo', 'a']);
  assert.equal(describeFiles(dir), wrecked);
  await world.ok(['undo', 'a', '--to', '1']);
  assert.equal(describeFiles(dir), start);
  const kinds = (await world.json(['undo', 'a', '--list', '--json'])).map(({ kind }) => kind);
  assert.equal(kinds, ['start', 'turn', 'turn', 'undo', 'undo', 'undo']);
});

test("in a shared checkout it asks first, and never touches the user's index, refs, stash or objects", async () => {
  const world = new World();
  await world.sh('echo x >> README.md; git stash -q; echo staged > staged; git add staged; echo mine > mine');
  const [files, gitFolder] = [describeFiles(world.project), describeFiles(join(world.project, '.git'))];
  await world.ok(['new', '-n', 'a', 'sh', '-c', 'rm mine; echo theirs > theirs']);
  await world.untilStatus('a', 'stopped');
  const changed = (await world.json(['diff', 'a', '--json'])).files.map(({ path, status }) => `${status} ${path}`);
  assert.equal(changed, ['deleted mine', 'added theirs']);

  const refusal = await world.sandmux(['undo', 'a']);
  assert.is(refusal.code, 1);
  assert.match(refusal.stderr, /restore +mine\n +delete +theirs\n.*--yes/);
  assert.is(world.read('theirs'), 'theirs\n');
  const terminal = await world.terminal(['sandmux', 'undo', 'a']);
  await terminal.sees(/restore +mine[^]*Undo this\?/);
  await terminal.press('y', 'Enter');
  await terminal.sees('[exit 0]');
  assert.equal(describeFiles(world.project), files);
  assert.equal(describeFiles(join(world.project, '.git')), gitFolder);
});

test('it keeps what the user changed just before and since, and only --force or a yes gives up their lines', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  await commitFiles(world, { 'list.txt': TWENTY_LINES });
  await world.ok(['new', '-n', 'a', 'claude']);
  await world.untilStatus('a', 'idle');
  world.write('before', 'mine');
  await takeTurn(world, 'a', "sed -i '2s/.*/agent/' list.txt; touch theirs");
  await world.ok(['undo', 'a', '--list']);
  await world.sh("sed -i '19s/.*/mine/' list.txt; echo mine > since");
  const done = await world.json(['undo', 'a', '--yes', '--json']);
  assert.equal(
    [done.files.map(({ path }) => path), done.kept],
    [
      ['list.txt', 'theirs'],
      ['list.txt', 'since'],
    ],
  );
  assert.is(world.read('list.txt'), TWENTY_LINES.replace('line 19', 'mine'));

  await world.sh("sed -i '2s/.*/mine too/' list.txt");
  const files = describeFiles(world.project);
  const { code, stderr } = await world.sandmux(['undo', 'a', '--yes']);
  assert.equal([code, describeFiles(world.project)], [1, files]);
  assert.match(stderr, /the same lines have been changed again since, in list\.txt[^]*add --force/);
  const terminal = await world.terminal(['sandmux', 'undo', 'a']);
  await terminal.sees(/list\.txt +\(with later changes\)[^]*Undo this\?/);
  await terminal.press('y', 'Enter');
  await terminal.sees('[exit 0]');
  assert.match(world.read('list.txt'), /^line 1\nagent\n[^]*\nmine\n/);
  await world.ok(['undo', 'a', '--force']);
  assert.equal(describeFiles(world.project), files);
});

test('a turn that was cut off by a killed supervisor is undone, and no more', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const { dir, pid } = await world.json(['new', '--json', '-n', 'a', '-w', 'a', 'claude']);
  await takeTurn(world, 'a', 'echo kept > kept');
  const before = describeFiles(dir);
  await world.ok(['send', 'a', '[[run rm kept]] [[hold never]]']);
  const { id } = await world.untilStatus('a', 'working');
  const turnNote = join(world.dataDir, 'checkpoints', id, 'turn.json');
  await until(
    'the turn to be under way',
    () => !describeFiles(dir).kept && readFileSync(turnNote, 'utf8').includes('true'),
  );
  process.kill(pid, 'SIGKILL');
  await world.untilStatus('a', 'stopped');
  assert.match(
    (await world.sandmux(['merge', 'a'])).stderr,
    /interrupted in the middle of a turn[^]*sandmux restart a/,
  );
  await world.ok(['undo', 'a']);
  assert.equal(describeFiles(dir), before);
});

test('typing goes on while a checkpoint is stuck, and `wait` returns only after it', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const { dir, window } = await world.json(['new', '--json', '-n', 'a', '-w', 'a', 'claude']);
  // git waits on a pipe in the place of an ignore file, until something opens its other end.
  await world.ok(['send', 'a', '[[run mkdir slow; touch slow/file; mkfifo slow/.gitignore]]']);
  const editedAfterWait = world.ok(['wait', 'a']).then(() => writeFileSync(join(dir, 'mine.txt'), 'mine'));
  await until('the turn to end', () => existsSync(join(dir, 'slow/.gitignore')));
  await world.untilStatus('a', 'idle');
  await until('git to be waiting', async () => (await world.exec(['pgrep', '-f', 'git ls-files'])).code === 0);
  await world.tmux('send-keys', '-t', window, '-l', 'typed');
  await world.untilLogs('a', 'typed');
  assert.is(await world.ok(['wait', 'a', '--timeout', '1']), 'idle', 'a timeout still reports the status');
  assert.not(existsSync(join(dir, 'mine.txt')), '`wait` returned before the checkpoint');
  await world.sh('exec 3<>slow/.gitignore; rm slow/.gitignore', { cwd: dir });
  await editedAfterWait;
  const turn = await world.ok(['diff', 'a', '--turn', '--stat']);
  assert.match(turn, 'slow/file');
  assert.not.match(turn, 'mine.txt');
});

test.run();
