import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { filesHolding } from '../../fixtures/sign-in-server/search.ts';

const test = tests('cfg and ai-jail');

const SECRET = 'fake-secret-from-cfg';
const EXPORTED = ['.claude/.credentials.json', '.claude/agents/a.md', '.config/gh/hosts.yml', '.netrc'];

/** Follows cfg's contract, with profiles for Claude only. Its picker takes a typed name, and `q` cancels. */
const CFG = `secret=fake-secret; secret=$secret-from-cfg
case "$1 $2" in
  "--has-profiles claude") ;;
  "--select claude") echo "Pick one" >&2; read name; [ "$name" != q ] && echo "$name" ;;
  claude-*" --export-file")
    cd "$4"; mkdir -p .claude/agents .config/gh
    for file in ${EXPORTED.join(' ')}; do echo $secret > $file; echo "$4/$file"; done
    echo '{"env":{"ANTHROPIC_BASE_URL":"https://gateway.example","TOKEN":"'$secret'"}}' > .claude/settings.json ;;
  claude-*" --export-env") printf '%s\\n' "export PICKED='$1'" "export TOKEN='$secret" '$(touch ran)'"'" ;;
  *) echo "no such profile" >&2; exit 1 ;;
esac`;

function worldWithCfg(env) {
  const world = new World({ env });
  world.program('cfg', CFG);
  world.program('claude', 'echo "profile: ${PICKED:-none}."');
  return world;
}

const jail = (world, input, ...args) => world.ok(['run', '-s', '-p', 'ai-jail', ...args], { input });

test("a profile's files and variables are injected in RAM, and nothing is evaluated", async () => {
  const world = worldWithCfg({ ANTHROPIC_API_KEY: 'ambient' });
  const script = `set -e; cd; cat ${EXPORTED.join(' ')}; echo "$TOKEN"; echo "$ANTHROPIC_API_KEY."
    grep -c -e skipDangerous -e ${SECRET} .claude/settings.json
    for file in ${EXPORTED.join(' ')}; do echo $TOKEN >> $file; done
    cp .config/gh/hosts.yml .config/gh/new; mv .config/gh/new .config/gh/hosts.yml`;
  const output = await jail(world, script, '--credentials', 'claude-work', 'claude');
  assert.equal(output.split('\n'), [...EXPORTED.map(() => SECRET), SECRET, '$(touch ran)', '.', '2']);
  assert.not(existsSync(join(world.project, 'ran')));
  assert.equal(filesHolding(world.root, [SECRET]), []);
});

test('the picker chooses a profile or none, and cancelling aborts the launch', async () => {
  const world = worldWithCfg();
  const outcomes = {
    'claude-home': 'profile: claude-home.',
    '': 'profile: none.',
    q: /nothing was started\s+\[exit 125/,
  };
  for (const [typed, expected] of Object.entries(outcomes)) {
    const terminal = await world.terminal(['sandmux', 'run', '-p', 'ai-jail', 'claude']);
    await terminal.sees('Pick one');
    await terminal.type(`${typed}\r`);
    await terminal.sees(expected);
  }
});

test('a restart keeps the profile that was picked', async () => {
  const world = worldWithCfg();
  world.program('claude', 'echo $PICKED >> starts; exec sleep 600');
  const terminal = await world.terminal(['sandmux', 'new', '-n', 'a', '-p', 'ai-jail', 'claude']);
  await terminal.sees('Pick one');
  await terminal.type('claude-home\r');
  await until('the first start', () => existsSync(join(world.project, 'starts')));
  await world.ok(['restart', 'a']);
  await until('the second start', () => world.read('starts') === 'claude-home\nclaude-home\n');
});

test('without a terminal the profile must be named, and must exist', async () => {
  const world = worldWithCfg();
  const launch = (...args) => world.sandmux(['run', '-p', 'ai-jail', ...args, 'claude']);
  assert.match((await launch()).stderr, 'Name one with `--credentials NAME`');
  assert.match((await launch('--credentials', 'typo')).stderr, 'could not export the profile "typo": no such profile');
  assert.is((await launch('--credentials', 'default')).stdout, 'profile: none.\n');
  assert.match(await world.ok(['plan', '--json', '-p', 'ai-jail', 'claude']), "adds a cfg profile's files");
});

test('other profiles leave cfg alone, and an agent with no cfg profile is still protected', async () => {
  const world = worldWithCfg();
  assert.is(await world.ok(['run', 'claude']), 'profile: none.');
  await jail(world, `echo ${SECRET} > ~/.codex/auth.json`, 'codex');
  assert.equal(filesHolding(world.root, [SECRET]), []);
});

test('ai-jail is open and unlimited, with .git, ~/.vim and the Claude installation read-only', async () => {
  const world = new World();
  const plan = await world.json(['plan', '--json', '-p', 'ai-jail', 'true']);
  assert.equal([plan.runtime, plan.network.mode, [...new Set(Object.values(plan.limits))]], ['bwrap', 'open', [null]]);
  world.write('../.vim/vimrc', 'vim\n');
  world.write('../.local/share/claude/version', 'claude\n');
  const script = `cat ~/.vim/vimrc ~/.local/share/claude/version
    for dir in . .git ~/.vim ~/.local/share/claude; do touch $dir/new 2>/dev/null && echo rw || echo ro; done`;
  assert.is(await jail(world, script), 'vim\nclaude\nrw\nro\nro\nro');
});

test.run();
