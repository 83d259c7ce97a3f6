/** A frame is a kind (1 byte), a channel (4 bytes), a length (4 bytes) and that many bytes. */
export const Kind = { message: 1, open: 2, accept: 3, data: 4, end: 5, close: 6, credit: 7 } as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

export interface Frame {
  kind: number;
  channel: number;
  body: Buffer;
}

const HEADER = 9;

export function frameHeader(kind: Kind, channel: number, length: number): Buffer {
  const header = Buffer.allocUnsafe(HEADER);
  header.writeUInt8(kind, 0);
  header.writeUInt32BE(channel, 1);
  header.writeUInt32BE(length, 5);
  return header;
}

/** Returns a function that takes bytes as they come. It throws at a frame longer than `maxLength`. */
export function frameReader(maxLength: number, onFrame: (frame: Frame) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = HEADER;
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (needed = HEADER; rest.length >= needed; needed = HEADER) {
      needed += rest.readUInt32BE(5);
      if (needed > HEADER + maxLength) throw new Error('a frame is too long');
      if (rest.length < needed) break;
      onFrame({ kind: rest.readUInt8(0), channel: rest.readUInt32BE(1), body: rest.subarray(HEADER, needed) });
      rest = rest.subarray(needed);
    }
    chunks = rest.length > 0 ? [rest] : [];
    held = rest.length;
  };
}
