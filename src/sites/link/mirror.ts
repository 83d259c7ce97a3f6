import { array, boolean, number, object, optional, string, unknown } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { listSessions } from '../../records/list.ts';
import { readSession } from '../../records/read.ts';
import { type UnreachableError, unreadable } from '../errors.ts';
import { snapshotSchema } from '../snapshot.ts';
import type { Contact } from './contact.ts';
import { MirroredSession } from './session.ts';

const reportSchema = object({
  at: number(),
  snapshots: array(unknown()),
  complete: optional(boolean()),
  gone: optional(array(string())),
});
const idSchema = object({ id: string() });

/** Keeps the local state of a site's sessions as the site reports it. It heeds only sessions that were started here. */
export class Mirror {
  private readonly sessions = new Map<string, MirroredSession>();

  constructor(
    private readonly contact: Contact,
    private readonly env: Env,
    private readonly onRunning: () => void,
  ) {
    for (const { id, site } of listSessions(env).sessions) if (site === contact.name) this.find(id);
  }

  get hasRunning(): boolean {
    return [...this.sessions.values()].some((session) => session.isRunning);
  }

  /** Resolves once it is on the disk. */
  async take(given: unknown): Promise<void> {
    const report = reportSchema.safeParse(given).data;
    if (!report) throw unreadable(this.contact.name, 'a report');
    const hadRunning = this.hasRunning;
    const gone = new Set([...(report.gone ?? []), ...(report.complete ? this.sessions.keys() : [])]);
    const writes = report.snapshots.map((snapshot) => {
      const id = idSchema.safeParse(snapshot).data?.id ?? '';
      const checked = snapshotSchema.safeParse(snapshot).data;
      gone.delete(id);
      const session = this.find(id);
      return checked ? session?.show(checked, report.at) : session?.lose(unreadable(this.contact.name, 'a state'));
    });
    await Promise.all([...writes, ...[...gone].map((id) => this.find(id)?.show(undefined, report.at))]);
    if (this.hasRunning && !hadRunning) this.onRunning();
  }

  async lose(reason: UnreachableError): Promise<void> {
    await Promise.all([...this.sessions.values()].map((session) => session.lose(reason)));
  }

  /** For what no report tells of: a session that was removed here, or whose launch was killed before it got there. */
  async review(): Promise<void> {
    for (const [id, session] of this.sessions) {
      if (await session.review()) continue;
      session.close();
      this.sessions.delete(id);
    }
  }

  close(): void {
    for (const session of this.sessions.values()) session.close();
  }

  private find(id: string): MirroredSession | undefined {
    if (!this.sessions.has(id)) {
      const session = /^\w+$/.test(id) ? readSession(this.env, id) : undefined;
      if (session?.site === this.contact.name)
        this.sessions.set(id, new MirroredSession(session, this.contact, this.env));
    }
    return this.sessions.get(id);
  }
}
