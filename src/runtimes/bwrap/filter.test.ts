import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('the system call filter under bubblewrap');

/** io_uring_setup has this number on every architecture. Without its parameters the kernel does nothing. */
const TRY_IO_URING = 'syscall 425, 1, 0; print grep { $!{$_} } keys %!';
const CALL = ['perl', '-e', TRY_IO_URING];

for (const [setting, isRefused] of [
  ['', true],
  ['syscall_filter = false', false],
] as const) {
  test(`with ${setting || 'the default'}, a command and a shell beside it get the same answer`, async () => {
    const world = new World({ settings: `[sandbox]\n${setting}\n` });
    await world.ok(['new', '-n', 'api', 'sleep', '600']);
    const answer = await world.ok(['run', ...CALL]);
    assert.is(answer === 'ENOSYS', isRefused, answer);
    assert.is(await world.ok(['shell', 'api', ...CALL]), answer);
    // A process without the filter could be made to call for the others.
    const filters = await world.ok(['shell', 'api', 'sh', '-c', 'grep -h ^Seccomp_filters /proc/[0-9]*/status | uniq']);
    assert.match(filters, /^Seccomp_filters:\s+\d+$/);
  });
}

test('a check has it too', async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "perl try.pl; false"\n' });
  await world.ok(['new', '-w', 'api', 'sh', '-c', 'echo "$0" > try.pl', TRY_IO_URING]);
  await world.untilStatus('api', 'stopped');
  const { stdout, stderr } = await world.sandmux(['merge', 'api', '-m', 'Try']);
  assert.match(stdout + stderr, 'ENOSYS');
});

test("the sandbox's Perl variables arrive in a shell, and steer nothing on the way", async () => {
  const env = ['PERL5OPT=-MAbsent', 'PERLIO=:absent', 'LANG=xx_XX.UTF-8'];
  const world = new World({ settings: `[sandbox]\nenv = ${JSON.stringify(env)}\n` });
  await world.ok(['new', '-n', 'api', 'sleep', '600']);
  const seen = await world.sandmux(['shell', 'api', 'sh', '-c', 'env | grep ^PERL | sort']);
  assert.equal(seen, { code: 0, stdout: 'PERL5OPT=-MAbsent\nPERLIO=:absent\n', stderr: '' });
});

test("Node reads files when it is told to use io_uring, and Codex's own sandbox works", async () => {
  const world = new World({ realAgents: true });
  const read = "fs.promises.readFile('README.md').then(() => console.log('read'))";
  assert.is(await world.ok(['run', '-e', 'UV_USE_IO_URING=1', 'node', '-e', read]), 'read');
  const script = 'touch made 2>/dev/null || echo confined';
  const codex = ['codex', 'sandbox', '-c', 'sandbox_mode="read-only"', '--', 'sh', '-c', script];
  assert.is(await world.ok(['run', ...codex]), 'confined');
});

test('profile test passes with the filter, and fails on a bubblewrap that drops it', async () => {
  const world = new World({ git: false });
  const results = async () => {
    const { findings } = JSON.parse((await world.sandmux(['profile', 'test', '--json'])).stdout);
    return Object.fromEntries(findings.map(({ promise, result }) => [promise, result]));
  };
  // Modules, kexec and 32-bit calls are missing from some kernels, where nothing can make them fail.
  const promises = ['no kernel keyrings', 'no bpf', 'no io_uring', 'no userfaultfd', 'no typing into a terminal'];
  const filtered = await results();
  for (const promise of [...promises, 'no modules and kexec']) assert.is(filtered[promise], 'enforced', promise);

  const real = await world.sh('command -v bwrap');
  const dropFilter =
    'for arg; do shift; [ "$arg" = --seccomp ] || [ "$last" = --seccomp ] || set -- "$@" "$arg"; last=$arg; done';
  world.program('bwrap', `${dropFilter}\nexec ${real} "$@"`);
  const unfiltered = await results();
  for (const promise of promises) assert.is(unfiltered[promise], 'failed', promise);
});

test.run();
