import { array, boolean, number, object, optional, string, unknown } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { sessionIds } from '../../records/list.ts';
import { readSession } from '../../records/read.ts';
import { type UnreachableError, unreadable } from '../errors.ts';
import { snapshotSchema } from '../snapshot.ts';
import type { Contact } from './contact.ts';
import { MirroredSession, type Services } from './session.ts';

const reportSchema = object({
  at: optional(number()),
  snapshots: array(unknown()),
  complete: optional(boolean()),
  gone: optional(array(string())),
});
const idSchema = object({ id: string() });

/** Keeps the local state of a site's sessions as the site reports it. It heeds only sessions that were started here. */
export class Mirror {
  private readonly sessions = new Map<string, MirroredSession>();
  /** The ids of sessions that run elsewhere. */
  private readonly others = new Set<string>();
  /** Whether the site has told of all that it has. */
  private isComplete = false;

  constructor(
    private readonly contact: Contact,
    private readonly env: Env,
    private readonly services: Services,
    private readonly onRunning: () => void,
  ) {
    this.findAll();
  }

  get hasRunning(): boolean {
    return [...this.sessions.values()].some((session) => session.isRunning);
  }

  /** Resolves once it is on the disk. */
  async take(given: unknown): Promise<void> {
    const report = reportSchema.safeParse(given).data;
    if (!report) throw unreadable(this.contact.name, 'a report');
    const hadRunning = this.hasRunning;
    if (report.complete) this.findAll();
    this.isComplete ||= report.complete === true;
    const gone = new Set([...(report.gone ?? []), ...(report.complete ? this.sessions.keys() : [])]);
    const writes = report.snapshots.map((snapshot) => {
      const id = idSchema.safeParse(snapshot).data?.id ?? '';
      const checked = snapshotSchema.safeParse(snapshot).data;
      gone.delete(id);
      const session = this.find(id);
      return checked
        ? session?.show(checked, checked.at ?? report.at)
        : session?.lose(unreadable(this.contact.name, 'a state'));
    });
    await Promise.all([...writes, ...[...gone].map((id) => this.find(id)?.show(undefined, report.at))]);
    if (this.hasRunning && !hadRunning) this.onRunning();
  }

  deliverLeftovers(): void {
    for (const session of this.sessions.values()) session.deliverLeftovers();
  }

  async lose(reason: UnreachableError): Promise<void> {
    this.isComplete = false;
    await Promise.all([...this.sessions.values()].map((session) => session.lose(reason)));
  }

  /** For what no report tells of: a session that was removed here, or whose launch was killed before it got there. */
  async review(): Promise<void> {
    this.findAll();
    for (const [id, session] of this.sessions) {
      if (await session.review()) continue;
      session.close();
      this.sessions.delete(id);
    }
  }

  close(): void {
    for (const session of this.sessions.values()) session.close();
  }

  find(id: string): MirroredSession | undefined {
    if (!this.sessions.has(id) && !this.others.has(id)) {
      const session = /^\w+$/.test(id) ? readSession(this.env, id) : undefined;
      const isOurs = session?.site === this.contact.name;
      if (isOurs)
        this.sessions.set(id, new MirroredSession(session, this.isComplete, this.contact, this.env, this.services));
      else if (session) this.others.add(id);
    }
    return this.sessions.get(id);
  }

  private findAll(): void {
    for (const id of sessionIds(this.env)) this.find(id);
  }
}
