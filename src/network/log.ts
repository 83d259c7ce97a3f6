import { join } from 'node:path';
import { array, number, object, string } from 'zod/mini';
import { refuse, StoredFormat } from '../base/stored.ts';
import type { Target } from './host.ts';

/** All the connections to one host and port that had one outcome. Bytes are counted from the sandbox's side. */
export interface LogEntry extends Target {
  outcome: 'allowed' | 'refused' | 'failed';
  connections: number;
  bytesSent: number;
  bytesReceived: number;
  firstAt: string;
  lastAt: string;
}

/** Counts one connection's bytes. */
export type Meter = (sent: number, received: number) => void;

/** The host of the entry that gathers whatever no longer fits. Its port is 0. */
export const OTHER_HOSTS = '(other hosts)';

/** For each outcome, so that a flood of refusals cannot crowd out what was allowed. */
const MOST_ENTRIES = 500;
const SAVE_AFTER_MS = { connection: 50, bytes: 1000 };

const format = StoredFormat.partial<{ entries: LogEntry[] }>(() =>
  object({ entries: array(object({ host: string(), port: number(), outcome: string(), connections: number() })) }),
);

export function readNetworkLog(filesDir: string): LogEntry[] {
  return format.read(logFile(filesDir), (file) => refuse(file))?.entries ?? [];
}

/** A session's totals for each host. It is kept in memory only where there is no folder to save it in. */
export class NetworkLog {
  private readonly byKey = new Map<string, LogEntry>();
  private readonly counts = { allowed: 0, refused: 0, failed: 0 };
  private saving?: { timer: NodeJS.Timeout; afterMs: number };

  constructor(
    private readonly filesDir: string | undefined,
    earlier: LogEntry[] = [],
  ) {
    for (const entry of earlier) this.insert(entry);
  }

  get entries(): LogEntry[] {
    return [...this.byKey.values()];
  }

  record(target: Target, outcome: LogEntry['outcome']): Meter {
    const entry = this.entryFor(target, outcome);
    entry.connections += 1;
    entry.lastAt = new Date().toISOString();
    this.saveSoon();
    return (sent, received) => {
      entry.bytesSent += sent;
      entry.bytesReceived += received;
      this.saveSoon(SAVE_AFTER_MS.bytes);
    };
  }

  saveSoon(afterMs = SAVE_AFTER_MS.connection): void {
    if (!this.filesDir || (this.saving && this.saving.afterMs <= afterMs)) return;
    clearTimeout(this.saving?.timer);
    this.saving = { afterMs, timer: setTimeout(() => this.flush(), afterMs).unref() };
  }

  flush(): void {
    if (!this.filesDir || !this.saving) return;
    clearTimeout(this.saving.timer);
    this.saving = undefined;
    try {
      format.write(logFile(this.filesDir), { entries: this.entries });
    } catch {
      // A full disk must not take the session's network down. The next save has everything.
    }
  }

  private entryFor(target: Target, outcome: LogEntry['outcome']): LogEntry {
    const known = this.byKey.get(keyOf(target, outcome));
    if (known) return known;
    const { host, port } = this.counts[outcome] < MOST_ENTRIES ? target : { host: OTHER_HOSTS, port: 0 };
    const now = new Date().toISOString();
    return (
      this.byKey.get(keyOf({ host, port }, outcome)) ??
      this.insert({ host, port, outcome, connections: 0, bytesSent: 0, bytesReceived: 0, firstAt: now, lastAt: now })
    );
  }

  private insert(entry: LogEntry): LogEntry {
    this.byKey.set(keyOf(entry, entry.outcome), entry);
    this.counts[entry.outcome] += 1;
    return entry;
  }
}

function keyOf({ host, port }: Target, outcome: string): string {
  return `${outcome} ${host} ${port}`;
}

function logFile(filesDir: string): string {
  return join(filesDir, 'network.json');
}
