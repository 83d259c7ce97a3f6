/** The calls that `syscall_filter` refuses, by what they are for, each with its number on every architecture. */
export const REFUSED_CALLS = {
  'kernel keyrings': {
    add_key: { x64: 248, arm64: 217 },
    request_key: { x64: 249, arm64: 218 },
    keyctl: { x64: 250, arm64: 219 },
  },
  bpf: { bpf: { x64: 321, arm64: 280 } },
  io_uring: {
    io_uring_setup: { x64: 425, arm64: 425 },
    io_uring_enter: { x64: 426, arm64: 426 },
    io_uring_register: { x64: 427, arm64: 427 },
  },
  userfaultfd: { userfaultfd: { x64: 323, arm64: 282 } },
  'modules and kexec': {
    init_module: { x64: 175, arm64: 105 },
    finit_module: { x64: 313, arm64: 273 },
    delete_module: { x64: 176, arm64: 106 },
    kexec_load: { x64: 246, arm64: 104 },
    kexec_file_load: { x64: 320, arm64: 294 },
  },
} as const;

/** The requests of `ioctl` that type into a terminal. */
export const REFUSED_REQUESTS = { TIOCSTI: 0x5412, TIOCLINUX: 0x541c } as const;

/** By Node's names for them. `audit` is the kernel's name for the native ABI. Both are little-endian. */
export const ARCHITECTURES = {
  x64: { audit: 0xc000003e, ioctl: 16, prctl: 157 },
  arm64: { audit: 0xc00000b7, ioctl: 29, prctl: 167 },
} as const;

export type Architecture = keyof typeof ARCHITECTURES;

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

/** Offsets in the kernel's `seccomp_data`. The kernel drops the upper half of a request, so only the lower is read. */
const FIELDS = { number: 0, abi: 4, request: 24 };
const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const ALLOW = 0x7fff0000;
const KILL = 0x80000000;
const EPERM = 0x00050001;
/** As from a kernel that was built without the call, which programs know how to do without. */
const ENOSYS = 0x00050026;

/** x32 has the ABI name of x86-64, and marks its calls with this bit. Before Linux 5.4 its own ran without it too. */
const X32 = { bit: 0x40000000, first: 512, last: 547 };

/** This machine's architecture, if there is a filter for it. */
export function filteredArchitecture(): Architecture | undefined {
  return Object.hasOwn(ARCHITECTURES, process.arch) ? (process.arch as Architecture) : undefined;
}

export function unenforcedFilter(wanted: boolean): string[] {
  if (!wanted || filteredArchitecture()) return [];
  return [`syscall_filter is not enforced on ${process.arch}, only on x86-64 and arm64`];
}

/** The filter as classic BPF, in the form that the kernel takes. */
export function seccompFilter(architecture: Architecture): Buffer {
  const { audit, ioctl } = ARCHITECTURES[architecture];
  const calls = Object.values(REFUSED_CALLS).flatMap((group) => Object.values<Record<Architecture, number>>(group));
  return encode([
    load(FIELDS.abi),
    // Another ABI numbers its calls differently. Its programs could not even exit if they were only given errors.
    ...answerUnless(audit, KILL),
    load(FIELDS.number),
    ...(architecture === 'x64' ? refuseX32() : []),
    ...calls.flatMap((numbers) => answerIf(numbers[architecture], ENOSYS)),
    ...answerUnless(ioctl, ALLOW),
    load(FIELDS.request),
    ...Object.values(REFUSED_REQUESTS).flatMap((request) => answerIf(request, EPERM)),
    answer(ALLOW),
  ]);
}

/** With an error, because a debugger skips a call by giving it the number -1, which has the bit too. */
function refuseX32(): Instruction[] {
  return [
    [IF_AT_LEAST, 2, 0, X32.bit],
    [IF_AT_LEAST, 2, 0, X32.last + 1],
    [IF_AT_LEAST, 0, 1, X32.first],
    answer(ENOSYS),
  ];
}

function load(field: number): Instruction {
  return [LOAD, 0, 0, field];
}

function answer(action: number): Instruction {
  return [RETURN, 0, 0, action];
}

function answerIf(value: number, action: number): Instruction[] {
  return [[IF_EQUAL, 0, 1, value], answer(action)];
}

function answerUnless(value: number, action: number): Instruction[] {
  return [[IF_EQUAL, 1, 0, value], answer(action)];
}

function encode(program: Instruction[]): Buffer {
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  }
  return bytes;
}
