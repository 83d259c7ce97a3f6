// Git LFS's filter, for git on the host. The real one obeys the repository's settings and follows links in its storage,
// both of which a sandbox may have written. This one only turns a file into its pointer, and a pointer into the object
// with that hash if the storage has it. It speaks the "long running filter process" protocol of gitattributes(5).

import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LFS_POINTER, MAX_POINTER_BYTES, pointerTo } from './lfs-pointer.ts';

const [storage = ''] = process.argv.slice(2);
const MAX_PACKET_BYTES = 65516;

readList();
writeList('git-filter-server', 'version=2');
readList();
writeList('capability=clean', 'capability=smudge');
for (;;) {
  if (readList().includes('command=clean')) clean();
  else smudge();
}

function clean(): void {
  const { id, size, short } = readContent();
  writeList('status=success');
  if (size > 0) writePacket(short && LFS_POINTER.test(short.toString()) ? short : Buffer.from(pointerTo(id, size)));
  writeList();
  writeList();
}

/** After an error git writes the file as it is stored. */
function smudge(): void {
  const [, id = '', size] = LFS_POINTER.exec(readContent().short?.toString() ?? '') ?? [];
  const file = openObject(id, Number(size));
  if (file === undefined) return writeList('status=error');
  writeList('status=success');
  const hash = createHash('sha256');
  const buffer = Buffer.alloc(MAX_PACKET_BYTES);
  for (let count; (count = readSync(file, buffer)) > 0;) {
    hash.update(buffer.subarray(0, count));
    writePacket(buffer.subarray(0, count));
  }
  closeSync(file);
  writeList();
  writeList(hash.digest('hex') === id ? 'status=success' : 'status=error');
}

function openObject(id: string, size: number): number | undefined {
  try {
    const path = join(storage, 'objects', id.slice(0, 2), id.slice(2, 4), id);
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stat = fstatSync(file);
    if (stat.isFile() && stat.size === size) return file;
    closeSync(file);
  } catch {
    // It has not been downloaded.
  }
  return undefined;
}

/** `short` is the content itself, where it is small enough to be a pointer. */
function readContent(): { id: string; size: number; short?: Buffer } {
  const hash = createHash('sha256');
  const start: Buffer[] = [];
  let size = 0;
  for (let packet; (packet = readPacket());) {
    hash.update(packet);
    size += packet.length;
    if (size <= MAX_POINTER_BYTES) start.push(packet);
  }
  return { id: hash.digest('hex'), size, short: size <= MAX_POINTER_BYTES ? Buffer.concat(start) : undefined };
}

function readList(): string[] {
  const lines: string[] = [];
  for (let packet; (packet = readPacket());) lines.push(packet.toString().trimEnd());
  return lines;
}

/** `undefined` for the packet that ends a list. */
function readPacket(): Buffer | undefined {
  const length = parseInt(readBytes(4).toString(), 16);
  return length === 0 ? undefined : readBytes(length - 4);
}

function readBytes(count: number): Buffer {
  const buffer = Buffer.alloc(count);
  for (let filled = 0; filled < count;) {
    const read = readSync(0, buffer, filled, count - filled, null);
    if (read === 0) process.exit(0);
    filled += read;
  }
  return buffer;
}

function writeList(...lines: string[]): void {
  for (const line of lines) writePacket(Buffer.from(`${line}\n`));
  writeFileSync(1, '0000');
}

function writePacket(data: Buffer): void {
  writeFileSync(1, Buffer.concat([Buffer.from((data.length + 4).toString(16).padStart(4, '0')), data]));
}
