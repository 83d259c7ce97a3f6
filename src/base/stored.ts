import type { ZodMiniType } from 'zod/mini';
import { SandmuxError } from './errors.ts';
import { readUtf8IfExists, writeAtomic } from './files.ts';

type Fault = 'damaged' | 'newer';

/** Says what a file that cannot be used means: it throws, or returns, and the file then counts as missing. */
export type OnFault = (file: string, fault: Fault) => void;

export type Content<Format> = Format extends StoredFormat<infer T> ? T : never;

interface Options {
  /** Each turns one version's content into the next one's, from version 1 on. Their count sets the current version. */
  migrations?: ((older: object) => object)[];
  /** Whether a write waits for the disk. */
  durable?: boolean;
}

/**
 * One kind of sandmux's own JSON files: an object with a `version`. The schema only checks, so what it does not name is
 * kept, and a newer release may add fields without a new version. It is built at the first read, to spare the start.
 */
export class StoredFormat<T extends object> {
  private schema?: ZodMiniType;

  constructor(
    private readonly makeSchema: () => ZodMiniType<T>,
    private readonly options: Options = {},
  ) {}

  /** For a type of which the schema checks only the part that readers cannot do without. */
  static partial<T extends object>(makeSchema: () => ZodMiniType, options?: Options): StoredFormat<T> {
    return new StoredFormat(makeSchema as () => ZodMiniType<T>, options);
  }

  read(file: string, onFault: OnFault = refuseNewer): T | undefined {
    const text = readUtf8IfExists(file);
    const content = text === undefined ? undefined : this.parse(text);
    if (typeof content !== 'string') return content;
    onFault(file, content);
    return undefined;
  }

  parse(text: string): T | Fault {
    const { version, ...stored } = (parseJson(text) ?? {}) as { version?: unknown };
    if (typeof version !== 'number' || version < 1) return 'damaged';
    if (version > this.version) return 'newer';
    const content = this.options.migrations?.slice(version - 1).reduce((older, next) => next(older), stored) ?? stored;
    return (this.schema ??= this.makeSchema()).safeParse(content).success ? (content as T) : 'damaged';
  }

  write(file: string, content: T, { durable = false } = this.options): void {
    writeAtomic(file, JSON.stringify({ version: this.version, ...content }), { durable });
  }

  /** Like `write`, but keeps the file's other fields. */
  update(file: string, content: T): void {
    this.write(file, { ...this.read(file), ...content });
  }

  private get version(): number {
    return (this.options.migrations?.length ?? 0) + 1;
  }
}

/** For a file whose loss would do harm. */
export function refuse(file: string, cure = 'remove that file'): never {
  throw new SandmuxError(`${file} is damaged, or from a newer sandmux`, `Upgrade sandmux, or ${cure}.`);
}

/** The default: a damaged file is made again, and a newer one is never written over. */
export function refuseNewer(file: string, fault: Fault): void {
  if (fault === 'damaged') return;
  throw new SandmuxError(`${file} was written by a newer sandmux`, 'Upgrade sandmux, or remove that file.');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
