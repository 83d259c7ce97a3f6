import type { Env } from '../../base/env.ts';
import { connect, type Connection } from '../../records/control.ts';
import { readLastScreen } from '../../records/last-screen.ts';
import { filesDir } from '../../records/paths.ts';
import type { Session } from '../../records/session.ts';

/** The screen of one session at a time: live from its supervisor, or as it was left. */
export class PreviewFeed {
  rows: string[] = [];
  private source: { id: string; run: string; connection?: Connection } | undefined;

  constructor(
    private readonly env: Env,
    private readonly onChange: () => void,
  ) {}

  /** Costs nothing when it is that session already, so it can be called for every frame. */
  follow(session: Session | undefined): void {
    const { launched, waking, hibernated, supervisor, link, since } = session?.state ?? {};
    const run = session?.running
      ? `${launched} ${waking} ${!hibernated} ${(supervisor ?? link)?.pid}`
      : `ended ${since}`;
    if (session?.id === this.source?.id && (!session || run === this.source?.run)) return;
    this.source?.connection?.close();
    this.source = session && { id: session.id, run };
    this.rows = [];
    // A supervisor that ends meanwhile changes its record, and that leads here again.
    if (session) this.read(session).catch(() => undefined);
  }

  private async read(session: Session): Promise<void> {
    const { source } = this;
    const show = (rows: string[]): void => {
      if (this.source !== source) return;
      this.rows = rows;
      this.onChange();
    };
    const { hibernated, waking, launched } = session.state;
    if (!session.running || hibernated || waking) return show(readLastScreen(filesDir(this.env, session.id)));
    if (!launched) return;
    const connection = await connect(session);
    if (!source || this.source !== source) return connection.close();
    source.connection = connection;
    connection.onEvent(({ rows }) => show(rows));
    await connection.request('watchScreen', true);
  }
}
