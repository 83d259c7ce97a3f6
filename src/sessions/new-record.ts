import { basename, join } from 'node:path';
import { normalizePrompt } from '../base/prompt-text.ts';
import type { Session, SessionRecord } from '../records/session.ts';
import { keepVariables } from './kept-variables.ts';
import { checkName, freeName } from './names.ts';
import type { Launch } from './start.ts';

/** The record that a launch gives its session. Call it under the lock of the records. */
export function recordFor({ plan, request, env, group }: Launch, sessions: Session[]): SessionRecord {
  const { id, agent, profile, runtime, worktree } = plan;
  const dir = worktree ? join(worktree.path, worktree.subfolder) : plan.dir;
  const earlier = sessions.find((session) => session.id === id);
  const program = agent ?? (request.shell ? 'shell' : basename(request.command[0] ?? ''));
  const name =
    earlier?.name ??
    (request.name === undefined ? freeName(request.worktree ?? program, sessions) : checkName(request.name, sessions));
  return {
    ...{ id, name, createdAt: earlier?.createdAt ?? new Date().toISOString(), agent, program, profile, runtime, dir },
    project: plan.project.root,
    worktree,
    site: request.on,
    task: earlier?.task ?? (request.prompt && normalizePrompt(request.prompt)),
    group: earlier?.group ?? group,
    reviewOf: request.reviewOf,
    request: {
      ...request,
      // A change of the default agent or profile must not turn the session into another.
      command: agent && !/^[^-]/.test(request.command[0] ?? '') ? [agent, ...request.command] : request.command,
      profile,
      credentials: plan.homePlan?.picked ?? request.credentials,
      name: undefined,
      prompt: undefined,
      env: keepVariables(env, id, request.env),
    },
  };
}
