const SMALL_BYTES = 16 * 1024;
const LARGE_BYTES = 1024 * 1024;
const MOST_LARGE = 16;

/** How many more large buffers the connections of one proxy may hold. */
export interface BufferBudget {
  large: number;
}

export function bufferBudget(): BufferBudget {
  return { large: MOST_LARGE };
}

/**
 * What one socket reads into, again and again. It starts small, which suits a short answer. A read that fills it is
 * the sign of a download, whose speed is set by how much each system call moves.
 */
export class ReadBuffer {
  current = Buffer.allocUnsafeSlow(SMALL_BYTES);

  constructor(private readonly budget: BufferBudget) {}

  /** The bytes that were just read. They last until the next read. */
  filled(length: number): Buffer {
    const chunk = this.current.subarray(0, length);
    if (length === SMALL_BYTES && this.current.length === SMALL_BYTES && this.budget.large > 0) {
      this.budget.large -= 1;
      this.current = Buffer.allocUnsafeSlow(LARGE_BYTES);
    }
    return chunk;
  }

  release(): void {
    if (this.current.length === LARGE_BYTES) this.budget.large += 1;
  }
}
