import { describeError, SandmuxError } from '../../base/errors.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import type { Session } from '../../records/session.ts';
import type { Standby } from '../../sessions/standby.ts';
import { type Caller, type Launch, planRestart, planSession, startSession } from '../../sessions/start.ts';
import type { Board } from '../board/board.ts';
import { choose, confirm, message } from '../ui/dialogs.ts';
import { type Line, muted } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';

/** Starts and restarts sessions, with the boxes that a launch may need on the way. */
export class Launcher {
  private readonly caller: Caller;
  private readonly underWay = new Map<string, Promise<Session>>();

  constructor(
    private readonly ui: Ui,
    private readonly board: Board,
  ) {
    const prompter = {
      confirm: (title: string, lines: string[]) => confirm(ui, { title, lines, width: 100 }),
      lendTerminal: <T>(work: () => Promise<T>) => ui.lendTerminal(work),
    };
    this.caller = { env: ui.env, prompter };
  }

  plan(request: LaunchRequest, standby?: Standby): Promise<Launch> {
    return planSession(request, this.caller, standby);
  }

  /** Gives nothing if the user calls it off, or the session is being started already. */
  async planRestart(session: Session, fresh: boolean): Promise<Launch | undefined> {
    if (this.underWay.has(session.id)) return undefined;
    const launch = await planRestart(session, this.caller, { fresh });
    if (!launch.plan.conversation?.staleInstruction) return launch;
    const lines = [`${session.program} keeps the old instruction in a conversation that it resumes.`];
    const answer = await choose(this.ui, { title: `The instruction of ${session.name} has changed`, lines }, [
      { keys: ['Enter'], label: 'resume with the old one', value: 'resume' },
      { keys: ['f'], label: 'start fresh with the new one', value: 'fresh' },
    ]);
    if (!answer) return undefined;
    return answer === 'fresh' ? planRestart(session, this.caller, { fresh: true }) : launch;
  }

  /** Resolves once the box, if one is due, has been dismissed. `started` then follows the rest. */
  async begin(launch: Launch): Promise<{ started: Promise<Session> }> {
    const { id, instructionRefusal } = launch.plan;
    const title = launch.session ? `No custom instruction for ${launch.session.name}` : 'No custom instruction';
    if (instructionRefusal) await message(this.ui, { title, lines: [instructionRefusal], next: 'start without it' });
    if (!launch.session) this.board.expect(id);
    let shown: Line;
    const started = startSession(launch, (progress) => this.ui.flash((shown = muted(progress))));
    const forget = (): void => {
      this.underWay.delete(id);
      this.ui.unflash(shown);
    };
    this.underWay.set(id, started);
    started.then(forget, forget);
    return { started };
  }

  async start(launch: Launch): Promise<Session> {
    return (await this.begin(launch)).started;
  }

  /** Asks its questions one session at a time, and starts them side by side. A failure stops no other. */
  async restart(sessions: Session[], fresh: boolean): Promise<{ restarted: Promise<Session[]> }> {
    const failures: string[] = [];
    const starts: Promise<Session | undefined>[] = [];
    for (const session of sessions) {
      const fail = (error: unknown): undefined => void failures.push(`${session.name}: ${describeError(error)}`);
      const launch = await this.planRestart(session, fresh).catch(fail);
      if (launch) starts.push((await this.begin(launch)).started.catch(fail));
    }
    const restarted = Promise.all(starts).then((started) => {
      if (failures.length > 0) throw new SandmuxError(failures.join('\n'));
      return started.flatMap((session) => session ?? []);
    });
    return { restarted };
  }

  /** Resolves when no start is under way, so that quitting leaves none half done. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.underWay.values());
  }
}
