import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { inWords, suggest } from '../../config/suggest.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { refuseTakenWorktree } from '../review/create-worktree.ts';
import { type Caller, type Launch, planSession } from '../start.ts';

/** With both, each agent gets `count` sessions. */
export interface GroupShape {
  count?: number;
  /** The agents' names. */
  each?: string[];
}

const WORDS_IN_NAME = 3;

/** Plans every member, so that a mistake in one starts none. The caller gives them to `startSession`, in order. */
export async function planGroup(request: LaunchRequest, shape: GroupShape, caller: Caller): Promise<Launch[]> {
  const { sessions } = listSessions(caller.env);
  checkAgents(request, shape);
  const group = request.name ?? request.worktree ?? nameFromTask(request.prompt, sessions);
  if (sessions.some((other) => other.group === group)) {
    throw new UsageError(
      `there is already a group named "${group}"`,
      `Choose another name with --worktree, or see that one with \`sandmux compare ${group}\`.`,
    );
  }
  const numbers = shape.count ? Array.from({ length: shape.count }, (_, index) => index + 1) : [undefined];
  const launches: Launch[] = [];
  for (const agent of shape.each ?? [undefined]) {
    let { credentials } = request;
    for (const number of numbers) {
      const named = (stem: string): string => [stem, agent, number].filter(Boolean).join('-');
      const command = agent ? [agent, ...request.command] : request.command;
      const own = { command, credentials, name: named(group), worktree: named(request.worktree ?? group) };
      const launch = await planSession({ ...request, ...own }, caller);
      checkMember(launch, agent, sessions);
      // A picker is shown once for each agent.
      credentials = launch.plan.homePlan?.picked ?? credentials;
      launches.push({ ...launch, group });
    }
  }
  return launches;
}

/** Oldest first. A member's name stands for its group. */
export function membersOf(env: Env, name: string): Session[] {
  const { sessions } = listSessions(env);
  const groups = [...new Set(sessions.flatMap(({ group }) => group ?? []))];
  const group = groups.includes(name) ? name : sessions.find((session) => session.name === name)?.group;
  if (group) return sessions.filter((session) => session.group === group);
  throw new SandmuxError(
    `there is no group named "${name}"`,
    groups.length > 0 ? suggest(name, groups, 'groups') : 'Start one with `sandmux new --count N` or `--each A,B`.',
  );
}

function checkAgents({ command: [program] }: LaunchRequest, { each }: GroupShape): void {
  if (!each) return;
  if (program !== undefined && !program.startsWith('-')) {
    throw new UsageError(
      `--each names the agents, so there is no place for "${program}"`,
      'Separate the agents with commas, as in --each claude,codex, and give the task with --prompt.',
    );
  }
  const twice = each.filter((agent, index) => each.indexOf(agent) !== index);
  if (twice.length === 0) return;
  throw new UsageError(`--each names ${inWords(twice)} twice`, 'For several tries by each agent, add --count.');
}

function checkMember({ plan }: Launch, agent: string | undefined, sessions: Session[]): void {
  if (agent && !plan.agent) {
    throw new UsageError(`--each has "${agent}", which is no agent`, 'See `sandmux agent list` for their names.');
  }
  refuseTakenWorktree(plan, sessions);
  if (!plan.worktree || plan.worktree.ownsBranch) return;
  const { branch } = plan.worktree;
  throw new UsageError(
    `the branch ${branch} exists already, so that member would not start where the others do`,
    `Choose another name with --worktree, or delete it with \`git branch -D ${branch}\`.`,
  );
}

/** `Fix the login page` gives `fix-the-login`. */
function nameFromTask(prompt = '', sessions: Session[]): string {
  const words = prompt.toLowerCase().match(/[\p{L}\p{N}]{1,12}/gu) ?? ['task'];
  const wanted = words.slice(0, WORDS_IN_NAME).join('-');
  let name = wanted;
  const isTaken = (other: Session): boolean => other.group === name || other.name.startsWith(`${name}-`);
  for (let count = 2; sessions.some(isTaken); count++) name = `${wanted}${count}`;
  return name;
}
