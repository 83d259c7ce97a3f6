import type { Architecture } from '../../runtimes/linux/seccomp.ts';

const ELF_MACHINES = { x64: 62, arm64: 183 };
const LOAD_ADDRESS = 0x400000;
const [FILE_HEADER_BYTES, SEGMENT_HEADER_BYTES] = [64, 56];

/**
 * Node cannot make a system call of its choice, so the probe is given a program for each. This one makes the call
 * `number(-1, second, 0)` and exits with its errno. No call that the probe tries does anything with those arguments.
 */
export function callProgram(architecture: Architecture, number: number, second = 0): Buffer {
  return executable(architecture, architecture === 'x64' ? x64Call(number, second) : arm64Call(number, second));
}

/** An x86-64 program that exits with 0 through the i386 ABI. */
export function i386Program(): Buffer {
  // mov eax, 1 (exit); xor ebx, ebx; int 0x80
  return executable('x64', Buffer.from([0xb8, ...littleEndian(1, 4), 0x31, 0xdb, 0xcd, 0x80]));
}

function x64Call(number: number, second: number): Buffer {
  const instructions = [
    [0xb8, ...littleEndian(number, 4)], // mov eax, number
    [0x48, 0x83, 0xcf, 0xff], // or rdi, -1
    [0x48, 0xbe, ...littleEndian(second, 8)], // mov rsi, second
    [0x31, 0xd2], // xor edx, edx
    [0x0f, 0x05], // syscall
    [0xf7, 0xd8], // neg eax
    [0x89, 0xc7], // mov edi, eax
    [0xb8, ...littleEndian(60, 4)], // mov eax, 60 (exit)
    [0x0f, 0x05], // syscall
  ];
  return Buffer.from(instructions.flat());
}

function arm64Call(number: number, second: number): Buffer {
  const instructions = [
    0xd2800008 + number * 32, // mov x8, number
    0x92800000, // mov x0, -1
    0xd2800001 + (second % 2 ** 16) * 32, // mov x1, bits 0 to 15 of second
    0xf2c00001 + Math.floor(second / 2 ** 32) * 32, // movk x1, bits 32 to 47 of second
    0xd2800002, // mov x2, 0
    0xd4000001, // svc 0
    0xcb0003e0, // neg x0, x0
    0xd2800008 + 93 * 32, // mov x8, 93 (exit)
    0xd4000001, // svc 0
  ];
  return Buffer.from(instructions.flatMap((instruction) => littleEndian(instruction, 4)));
}

/** The smallest ELF file: one segment that holds the headers and the code. */
function executable(architecture: Architecture, code: Buffer): Buffer {
  const start = FILE_HEADER_BYTES + SEGMENT_HEADER_BYTES;
  const size = start + code.length;
  const fields = (bytes: number, ...values: number[]): number[] =>
    values.flatMap((value) => littleEndian(value, bytes));
  const headers = [
    [...Buffer.from('\x7fELF'), 2, 1, 1, ...littleEndian(0, 9)], // 64 bits, little-endian, version 1
    fields(2, 2, ELF_MACHINES[architecture]), // an executable, for this machine
    fields(4, 1), // version
    fields(8, LOAD_ADDRESS + start, FILE_HEADER_BYTES, 0), // entry, segment table, no section table
    fields(4, 0), // flags
    fields(2, FILE_HEADER_BYTES, SEGMENT_HEADER_BYTES, 1, 0, 0, 0), // sizes, one segment, no sections
    fields(4, 1, 5), // the segment is loaded, to read and execute
    fields(8, 0, LOAD_ADDRESS, LOAD_ADDRESS, size, size, 0x10000), // offset, addresses, sizes, alignment
  ];
  return Buffer.concat([Buffer.from(headers.flat()), code]);
}

function littleEndian(value: number, bytes: number): number[] {
  return Array.from({ length: bytes }, (_, index) => Math.floor(value / 256 ** index) % 256);
}
