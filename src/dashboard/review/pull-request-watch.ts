import type { Env } from '../../base/env.ts';
import { describeError } from '../../base/errors.ts';
import type { Session } from '../../records/session.ts';
import { isOpen } from '../board/work.ts';

/** `refreshPullRequests` asks the server far less often than it is called. */
const EVERY_MS = 5000;

/** Keeps the rows' pull requests up to date. While none is open it has no timer, and loads no code. */
export class PullRequestWatch {
  private open: Session[] = [];
  private timer: NodeJS.Timeout | undefined;
  private readonly reported = new Set<string>();

  /** `report` gets each problem once, however long it lasts. */
  constructor(
    private readonly env: Env,
    private readonly report: (problems: string[]) => void,
  ) {}

  follow(sessions: Session[]): void {
    this.open = sessions.filter(({ state }) => isOpen(state.pr));
    // At first only long enough for the first frame.
    if (this.open.length > 0) this.timer ??= setTimeout(() => void this.refresh(), 100).unref();
  }

  private async refresh(): Promise<void> {
    if (this.open.length === 0) return void (this.timer = undefined);
    const { refreshPullRequests } = await import('../../sessions/review/pull-requests/refresh.ts');
    const problems = await refreshPullRequests(this.open, this.env).catch((error: unknown) => [describeError(error)]);
    const fresh = problems.filter((problem) => !this.reported.has(problem));
    for (const problem of fresh) this.reported.add(problem);
    if (fresh.length > 0) this.report(fresh);
    this.timer = setTimeout(() => void this.refresh(), EVERY_MS).unref();
  }
}
