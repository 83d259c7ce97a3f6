import { setImmediate as nextTurn } from 'node:timers/promises';
import { describeError, SandmuxError } from '../../base/errors.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import type { Session } from '../../records/session.ts';
import type { Standby } from '../../sessions/standby.ts';
import { type Caller, type Launch, planRestart, planSession, startSession } from '../../sessions/start.ts';
import type { GroupShape } from '../../sessions/tasks/group.ts';
import type { Board } from '../board/board.ts';
import { choose, confirm, message, showError } from '../ui/dialogs.ts';
import { type Line, muted } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';

/** Starts and restarts sessions, with the boxes that a launch may need on the way. */
export class Launcher {
  readonly caller: Caller;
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

  /** The model and the conversation are those of `agent`, and mean nothing to the group's other agents. */
  async planGroup(request: LaunchRequest, shape: GroupShape, agent: string): Promise<Launch[]> {
    const { planGroup } = await import('../../sessions/tasks/group.ts');
    const { model, adopt } = request;
    if (!shape.each || (!model && !adopt)) return planGroup(request, shape, this.caller);
    const launches: Launch[] = [];
    for (const shared of await planGroup({ ...request, model: undefined, adopt: undefined }, shape, this.caller)) {
      const own = shared.plan.agent === agent && (await this.plan({ ...shared.request, model, adopt }));
      launches.push({ ...shared, ...own });
    }
    return launches;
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

  /**
   * Starts new sessions in order, and selects the first. It fails only if that one does, so that nothing has started;
   * a later failure gets a box.
   */
  async start(launches: Launch[]): Promise<void> {
    await this.warn(launches);
    const [first, ...others] = launches;
    if (!first) return;
    this.board.expect(first.plan.id);
    await this.begin(first);
    const failures: string[] = [];
    for (const launch of others) {
      await this.begin(launch).catch((error: unknown) =>
        failures.push(`${launch.request.name}: ${describeError(error)}`),
      );
    }
    if (failures.length > 0) void showError(this.ui, new SandmuxError(failures.join('\n')));
  }

  /** Asks its questions one session at a time, and starts them side by side. A failure stops no other. */
  async restart(sessions: Session[], fresh: boolean): Promise<{ restarted: Promise<Session[]> }> {
    const failures: string[] = [];
    const starts: Promise<Session | undefined>[] = [];
    for (const session of sessions) {
      const fail = (error: unknown): undefined => void failures.push(`${session.name}: ${describeError(error)}`);
      const launch = await this.planRestart(session, fresh).catch(fail);
      if (!launch) continue;
      await this.warn([launch]);
      starts.push(this.begin(launch).catch(fail));
    }
    const restarted = Promise.all(starts).then((started) => {
      if (failures.length > 0) throw new SandmuxError(failures.join('\n'));
      return started.flatMap((session) => session ?? []);
    });
    return { restarted };
  }

  /** Resolves when no start is under way, so that quitting leaves none half done. */
  async settled(): Promise<void> {
    while (this.underWay.size > 0) {
      await Promise.allSettled(this.underWay.values());
      // A group's next member begins as soon as the last has started.
      await nextTurn();
    }
  }

  /** Shows a box for each agent that cannot take the instruction, and resolves once they are dismissed. */
  private async warn(launches: Launch[]): Promise<void> {
    const name = launches[0]?.session?.name;
    const title = name ? `No custom instruction for ${name}` : 'No custom instruction';
    for (const refusal of new Set(launches.flatMap(({ plan }) => plan.instructionRefusal || []))) {
      await message(this.ui, { title, lines: [refusal], next: 'start without it' });
    }
  }

  private begin(launch: Launch): Promise<Session> {
    const { id } = launch.plan;
    let shown: Line;
    const started = startSession(launch, (progress) => this.ui.flash((shown = muted(progress))));
    const forget = (): void => {
      this.underWay.delete(id);
      this.ui.unflash(shown);
    };
    this.underWay.set(id, started);
    started.then(forget, forget);
    return started;
  }
}
