import { MAX_BYTES, type SavedHistory } from './format.ts';

/** A row's text, by column. Other values are `undefined`. */
export type Row = Record<string, string | undefined>;

const PAGE_KINDS = { interior: 5, leaf: 13 };
const LOG = { header: 32, frameHeader: 24 };
const MAX_DEPTH = 20;
const SCHEMA_COLUMNS = ['type', 'name', 'table', 'root', 'sql'];

/** Thrown when `MAX_BYTES` have been read, which also ends a walk through pages that form a circle. */
export class TooMuchError extends Error {}

/**
 * Reads the tables of an SQLite database in the format of https://sqlite.org/fileformat2.html. Node 20 has no SQLite,
 * and the library would open files by path, take locks in them and obey a schema that a sandbox wrote.
 */
export class Database {
  private readonly pageSize: number;
  /** Where the write-ahead log has the latest committed copy of a page. */
  private readonly logged = new Map<number, number>();
  private bytesRead = 0;

  constructor(
    private readonly history: SavedHistory,
    private readonly path: string,
  ) {
    const size = this.bytes(path, 16, 2).readUInt16BE(0);
    this.pageSize = size === 1 ? 65536 : size;
    if (this.pageSize < 512) throw new Error('it is not an SQLite database');
    this.indexLog();
  }

  /** The last inserted row comes first. */
  *rows(table: string): Generator<Row> {
    const values = [...this.records(1)].find(([type, name]) => type === 'table' && name === table);
    const [root, sql] = [values?.[SCHEMA_COLUMNS.indexOf('root')], values?.[SCHEMA_COLUMNS.indexOf('sql')]];
    if (typeof root !== 'number' || typeof sql !== 'string') return;
    const columns = [...sql.matchAll(/[(,]\s*[`"]?(\w+)/g)].map(([, name = '']) => name);
    for (const record of this.records(root)) {
      const texts = record.map((value, index) => [columns[index], typeof value === 'string' ? value : undefined]);
      yield Object.fromEntries(texts) as Row;
    }
  }

  private indexLog(): void {
    const log = `${this.path}-wal`;
    const [size, frameSize] = [this.history.size(log), LOG.frameHeader + this.pageSize];
    if (size < LOG.header) return;
    const salt = this.bytes(log, 16, 8);
    let uncommitted: [number, number][] = [];
    for (let offset = LOG.header; offset + frameSize <= size; offset += frameSize) {
      const header = this.bytes(log, offset, LOG.frameHeader);
      // What follows was left by an earlier use of the log.
      if (!header.subarray(8, 16).equals(salt)) return;
      if (offset > MAX_BYTES) throw new Error('its write-ahead log is too long');
      uncommitted.push([header.readUInt32BE(0), offset + LOG.frameHeader]);
      if (header.readUInt32BE(4) === 0) continue;
      for (const [page, at] of uncommitted) this.logged.set(page, at);
      uncommitted = [];
    }
  }

  private *records(number: number, depth = 0): Generator<unknown[]> {
    const page = this.page(number);
    const header = number === 1 ? 100 : 0;
    const isLeaf = page[header] === PAGE_KINDS.leaf;
    if ((!isLeaf && page[header] !== PAGE_KINDS.interior) || depth > MAX_DEPTH) throw new Error('a page is damaged');
    if (!isLeaf) yield* this.records(page.readUInt32BE(header + 8), depth + 1);
    for (let index = page.readUInt16BE(header + 3) - 1; index >= 0; index--) {
      const cell = page.readUInt16BE(header + (isLeaf ? 8 : 12) + 2 * index);
      if (isLeaf) yield valuesOf(this.payload(page, cell));
      else yield* this.records(page.readUInt32BE(cell), depth + 1);
    }
  }

  /** What does not fit into its page goes on in a chain of others. */
  private payload(page: Buffer, cell: number): Buffer {
    const [length, rowId] = varint(page, cell);
    const [, start] = varint(page, rowId);
    const [most, least] = [this.pageSize - 35, Math.floor(((this.pageSize - 12) * 32) / 255) - 23];
    const remainder = least + ((length - least) % (this.pageSize - 4));
    const local = length <= most ? length : remainder <= most ? remainder : least;
    this.spend(local);
    const parts = [page.subarray(start, start + local)];
    let link = page.subarray(start + local);
    for (let left = length - local; left > 0; left -= this.pageSize - 4) {
      link = this.page(link.readUInt32BE(0));
      parts.push(link.subarray(4));
    }
    return Buffer.concat(parts, length);
  }

  private page(number: number): Buffer {
    this.spend(this.pageSize);
    const offset = this.logged.get(number);
    if (offset !== undefined) return this.bytes(`${this.path}-wal`, offset, this.pageSize);
    if (number === 0) throw new Error('a page is damaged');
    return this.bytes(this.path, (number - 1) * this.pageSize, this.pageSize);
  }

  private spend(bytes: number): void {
    if ((this.bytesRead += bytes) > 2 * MAX_BYTES) throw new TooMuchError();
  }

  private bytes(path: string, offset: number, length: number): Buffer {
    const part = this.history.readPart(path, offset, length);
    if (part?.length !== length) throw new Error('it is cut short');
    return part;
  }
}

const NUMBER_SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];
const MAX_COLUMNS = 2000;

/** A record's text and small numbers. */
function valuesOf(record: Buffer): unknown[] {
  const [headerSize, first] = varint(record, 0);
  const values: unknown[] = [];
  for (let at = first, offset = headerSize; at < headerSize && values.length < MAX_COLUMNS;) {
    const [type, next] = varint(record, at);
    const size = NUMBER_SIZES[type] ?? Math.floor((type - 12) / 2);
    if (type >= 13 && type % 2 === 1) values.push(record.toString('utf8', offset, offset + size));
    else values.push(type >= 1 && type <= 5 ? record.readIntBE(offset, size) : undefined);
    [at, offset] = [next, offset + size];
  }
  return values;
}

/** The number at that offset, and the offset after it. */
function varint(bytes: Buffer, start: number): [number, number] {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte & 127);
    if (byte < 128) return [value, at + 1];
  }
  return [value * 256 + bytes.readUInt8(start + 8), start + 9];
}
