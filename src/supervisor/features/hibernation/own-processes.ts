import { RELAY_TITLE } from '../../../guest/mcp/protocol.ts';
import type { RunningProcess } from '../../../runtimes/runtime.ts';

/** How long a launcher such as `npx` may take to start its server. */
const LAUNCH_SECONDS = 30;

/** The ids of the command and of all below it. What `setup` or a shell has left running is not below it. */
export function familyOfCommand(processes: RunningProcess[]): Set<string> {
  const pids = new Set<number>();
  const family = processes.filter(({ pid, parent }, index) => (index === 0 || pids.has(parent)) && pids.add(pid));
  return new Set(family.map(({ id }) => id));
}

/**
 * The processes that the agent would not start again by itself. `early` are those that it had at its first prompt. An MCP
 * server's launcher may still have been at work then. It is told from the agent by its input, which is no terminal.
 */
export function leftRunning(processes: RunningProcess[], early: Set<string>, helpers: string[] = []): RunningProcess[] {
  const launchers = new Map<number, RunningProcess>();
  return processes.filter((one) => {
    const launcher = launchers.get(one.parent);
    const isLaunched = launcher?.group === one.group && one.startedAt - launcher.startedAt < LAUNCH_SECONDS;
    if (!early.has(one.id) && !isLaunched && one.name !== RELAY_TITLE) return !helpers.includes(one.name);
    if (one.readsPipe) launchers.set(one.pid, one);
    return false;
  });
}
