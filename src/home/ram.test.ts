import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { freezeThenKill } from '../../fixtures/faults/freeze.ts';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { REAL_KEYS } from '../../fixtures/own-agent.ts';
import { commandLinesHolding, filesHolding } from '../../fixtures/sign-in-server/search.ts';
import { agents } from '../agents/table.ts';

const test = tests('credentials in RAM');

const FILES = Object.values(agents).flatMap((agent) => agent.signIn.files);
const KEY = 'sk-ant-fake-key-from-the-environment';
const SECRET = 'fake-token-of-a-sign-in';

/** Signs in to every agent in each way that a program might, and leaves copies about. The script holds no secret. */
const SIGN_IN = `cd; secret=fake-token; secret=$secret-of-a-sign-in
  for file in ${FILES.join(' ')}; do
    echo "$secret" > $file
    rm $file
    echo "$secret" > $file.new; cp $file.new $file.bak; mv $file.new $file
  done
  echo "$secret $ANTHROPIC_API_KEY" > .claude/stray; env > .codex/environment
  echo '{"primaryApiKey":"'$secret'","tips":3}' > .claude/new; mv .claude/new .claude/.claude.json
  echo history > .claude/projects/a; echo note > .claude/note`;

async function assertOnlyHistoryIsLeft(world) {
  assert.equal(filesHolding(world.root, [SECRET, KEY.slice(-20)]), []);
  const input = 'cd ~/.claude; cat projects/a note; grep -o \'"tips": 3\' .claude.json; ls .credentials.json; true';
  assert.is(await world.ok(['run', '-s'], { input }), 'history\nnote\n"tips": 3');
}

test('a sign-in ends with its session and leaves nothing', async () => {
  const world = new World({ env: { ANTHROPIC_API_KEY: KEY } });
  await world.ok(['run', '-s'], { input: `set -e; ${SIGN_IN}` });
  assert.not(existsSync(join(world.dataDir, 'credentials')));
  await assertOnlyHistoryIsLeft(world);
});

test('after kill -9 the disk has no secret, and the next command clears the RAM', async () => {
  const world = new World({ settings: '[sandbox]\nagents = ["codex", "gemini", "opencode", "vibe"]\n' });
  world.program('claude', `${SIGN_IN}\necho signed in; exec sleep 600`);
  const { pid } = await world.json(['new', '--json', '-n', 'a', 'claude'], { env: { ANTHROPIC_API_KEY: KEY } });
  await world.untilLogs('a', 'signed in');
  assert.equal(commandLinesHolding([SECRET, KEY]), []);
  assert.is(statSync(join(world.runtimeDir, 'sandmux')).mode & 0o777, 0o700);

  process.kill(pid, 'SIGKILL');
  await until('the sandbox to end', () => commandLinesHolding(['sleep\x00600']).length === 0);
  assert.equal(filesHolding(world.home, [SECRET, KEY.slice(-20)]), []);
  assert.ok(filesHolding(world.runtimeDir, [SECRET]).length >= FILES.length);
  await world.ok(['list']);
  await assertOnlyHistoryIsLeft(world);
});

const AUTH = '~/.codex/auth.json';
const token = (name) => `{"token":"fake-${name}-refresh-token"}`;
const WRITES = {
  'in place': (name) => `echo '${token(name)}' > ${AUTH}`,
  'by rename': (name) => `echo '${token(name)}' > ${AUTH}.new; mv ${AUTH}.new ${AUTH}`,
  'after a sign-out': (name) => `rm ${AUTH}; echo '${token(name)}' > ${AUTH}`,
};

/** A world whose `codex` signs in for `login`, and otherwise runs each line that is typed. */
async function signedInWorld(settings = REAL_KEYS) {
  const world = new World({ settings });
  world.program('codex', `if [ "$1" = login ]; then ${WRITES['in place']('first')}; else exec sh; fi`);
  await world.ok(['login', 'codex']);
  const start = async (name) => {
    const dir = join(world.write(`../${name}/file`, ''), '..');
    const { window, pid } = await world.json(['new', '--json', '-n', name, '-C', dir, 'codex']);
    const type = (line) => world.tmux('send-keys', '-t', window, line, 'Enter');
    const answer = async (line) => {
      const count = readdirSync(dir).length;
      await type(`(${line}) > .out; mv .out out${count}`);
      await until(`${name} to run ${line}`, () => existsSync(join(dir, `out${count}`)));
      return world.read(join(dir, `out${count}`)).trim();
    };
    return { pid, answer };
  };
  return { world, start, store: join(world.dataDir, 'credentials/default/codex.json') };
}

test('sessions of a set share each refresh, however it is written, and it is saved back', async () => {
  const { world, start, store } = await signedInWorld();
  const sessions = [await start('a'), await start('b')];
  for (const [index, write] of [...Object.values(WRITES), WRITES['in place']].entries()) {
    await sessions[index % 2].answer(write(index));
    await until('the refresh to be saved', () => world.read(store).includes(`fake-${index}-`));
    assert.is(await sessions[1 - (index % 2)].answer(`cat ${AUTH}`), token(index));
  }
  await sessions[0].answer(`echo '{"tok' > ${AUTH}`);
  await world.ok(['stop', '--all']);
  assert.match(world.read(store), 'fake-3-');
  assert.is(statSync(store).mode & 0o777, 0o600);
  assert.equal(
    filesHolding(world.root, ['fake-3-']).filter((file) => !/\/out\d/.test(file)),
    [store],
  );
});

test("a killed session's last refresh is saved by the next command", async () => {
  const { world, start, store } = await signedInWorld();
  const { answer } = await start('a');
  await answer(`(until [ -e go ]; do sleep 0.05; done; ${WRITES['by rename']('last')}; touch done) > /dev/null &`);
  await freezeThenKill(world, 'a', async () => {
    world.write('../a/go', '');
    await until('the refresh', () => existsSync(join(world.home, 'a/done')));
  });
  await world.untilStatus('a', 'stopped', 'failed');
  assert.match(world.read(store), 'fake-last-');
  assert.equal(filesHolding(world.runtimeDir, ['refresh-token']), []);
});

for (const hides of [true, false])
  test(`with hide_keys = ${hides}, a running session undoes neither a logout nor a new login`, async () => {
    const { world, start, store } = await signedInWorld(`[sandbox]\nhide_keys = ${hides}\n`);
    const [a, b] = [await start('a'), await start('b')];
    assert.match(await world.ok(['logout', 'codex']), 'Forgot');
    await a.answer(WRITES['in place']('late'));
    await world.ok(['stop', 'a']);
    assert.not(existsSync(store));
    await world.ok(['login', 'codex']);
    await b.answer(WRITES['by rename']('later'));
    await world.ok(['stop', 'b']);
    assert.match(world.read(store), 'fake-first-');
  });

test('a saved sign-in wins over a key, and only for its own set and agent', async () => {
  const { world } = await signedInWorld();
  const look = (...args) =>
    world.sandmux(['run', '-s', ...args], { input: `cat ${AUTH}; echo $OPENAI_API_KEY`, env: { OPENAI_API_KEY: KEY } });
  assert.is((await look('codex')).stdout.trim(), token('first'));
  assert.is((await look('claude')).stdout.trim(), '');
  await world.ok(['login', 'codex', '--credentials', 'work']);
  await world.ok(['logout', 'codex']);
  assert.match((await look('codex')).stdout, KEY);
  assert.is((await look('--credentials', 'work', 'codex')).stdout.trim(), token('first'));
  assert.match((await world.sandmux(['logout', 'codex'])).stderr, 'Name one of these with --credentials: work.');
});

test('a login that fails or cannot begin saves nothing', async () => {
  const world = new World();
  world.program('codex', `echo {} > ${AUTH}; exit 3`);
  const failure = async (...args) => {
    const { code, stderr } = await world.sandmux(['login', ...args]);
    return `${code} ${stderr}`;
  };
  assert.match(await failure('codex'), /^1 .*with status 3 before it had signed in/s);
  assert.match(await failure('claude'), /^2 .*takes a terminal/);
  assert.match(await failure('codex', '--credentials', '../up'), /^2 .*cannot name a credential set/);
  assert.not(existsSync(join(world.dataDir, 'credentials')));
});

test.run();
