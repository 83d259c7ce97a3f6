import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { seccompFilter, unenforcedFilter } from './seccomp.ts';

const test = tests('the system call filter, in an interpreter');

const ABIS = { x64: 0xc000003e, arm64: 0xc00000b7, i386: 0x40000003, arm: 0x40000028 };
const ACTIONS = { 0x7fff0000: 'allow', 0x80000000: 'kill', 0x50001: 'EPERM', 0x50026: 'ENOSYS' };
const X32_OWN = Array.from({ length: 36 }, (_, index) => 512 + index);
const EXPECTED = {
  x64: { ioctl: 16, refused: [175, 176, 246, 248, 249, 250, 313, 320, 321, 323, 425, 426, 427, ...X32_OWN] },
  arm64: { ioctl: 29, refused: [104, 105, 106, 217, 218, 219, 273, 280, 282, 294, 425, 426, 427] },
};

/** Runs classic BPF on a `seccomp_data`, as the kernel would. */
function interpret(program: Buffer, abi: number, number: number, second = 0n): string {
  const data = Buffer.alloc(64);
  data.writeUInt32LE(number, 0);
  data.writeUInt32LE(abi, 4);
  data.writeBigUInt64LE(second, 24);
  let held = 0;
  for (let at = 0; ; at += 8) {
    const [code, operand] = [program.readUInt16LE(at), program.readUInt32LE(at + 4)];
    const jump = (taken: boolean) => 8 * program.readUInt8(at + (taken ? 2 : 3));
    if (code === 0x06) return ACTIONS[operand];
    if (code === 0x20) held = data.readUInt32LE(operand);
    else if (code === 0x15) at += jump(held === operand);
    else if (code === 0x35) at += jump(held >= operand);
    else throw new Error(`unknown instruction ${code}`);
  }
}

for (const architecture of ['x64', 'arm64'] as const) {
  const { ioctl, refused } = EXPECTED[architecture];
  const filter = seccompFilter(architecture);
  const call = (number: number, second?: bigint) => interpret(filter, ABIS[architecture], number, second);

  test(`${architecture}: exactly the listed calls are refused`, () => {
    for (let number = 0; number < 1024; number++) {
      assert.is(call(number), refused.includes(number) ? 'ENOSYS' : 'allow', `call ${number}`);
    }
  });

  test(`${architecture}: typing into a terminal is refused, whatever the upper bits`, () => {
    for (const upper of [0n, 1n << 32n, 0xffffffffn << 32n]) {
      const answers = [0x5412n, 0x541cn, 0x5413n, 0x15412n].map((request) => call(ioctl, upper | request));
      assert.equal(answers, ['EPERM', 'EPERM', 'allow', 'allow']);
    }
    assert.is(call(ioctl + 1, 0x5412n), 'allow');
  });

  test(`${architecture}: other ABIs are closed`, () => {
    for (const [name, abi] of Object.entries(ABIS)) {
      assert.is(interpret(filter, abi, 1), name === architecture ? 'allow' : 'kill');
    }
    if (architecture === 'x64') for (const number of [0x40000000, 0x40000202]) assert.is(call(number), 'ENOSYS');
  });
}

test('on another architecture there is a warning, unless the filter is off', () => {
  const { arch } = process;
  assert.equal(unenforcedFilter(true), []);
  Object.defineProperty(process, 'arch', { value: 'riscv64' });
  const warnings = [unenforcedFilter(true), unenforcedFilter(false)];
  Object.defineProperty(process, 'arch', { value: arch });
  assert.equal(warnings, [['syscall_filter is not enforced on riscv64, only on x86-64 and arm64'], []]);
});

test.run();
