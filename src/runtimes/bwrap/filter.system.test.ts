import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('debuggers under the system call filter');

for (const user of ['current', 'ordinary'] as const) {
  test(`strace and gdb work for the ${user} user, in a command and in a shell`, async () => {
    const world = new World({ user });
    await world.ok(['new', '-n', 'api', 'sleep', '600']);
    const script = `grep ^Seccomp: /proc/self/status; strace -e trace=exit_group true 2>&1
      gdb -nx -batch -ex 'catch syscall exit_group' -ex run /bin/true 2>&1`;
    for (const way of [['run'], ['shell', 'api']]) {
      const output = await world.ok([...way, 'sh', '-c', script]);
      assert.match(output, /^Seccomp:\s+2\nexit_group\(0\)[^]*Catchpoint 1 \(call to syscall exit_group\)/);
    }
  });
}

test.run();
