import { hibernationText, type Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { limitText } from '../../usage/retry-time.ts';
import { costText, dollars, isUnknown, shortCount } from '../../usage/spent.ts';
import { totalTokens } from '../../usage/tokens.ts';
import { accent, attention, bad, bold, good, joined, type Line, muted } from '../ui/text.ts';

const NEARLY_USED_UP = 0.8;

export function runtimeLabel({ runtime }: Pick<Session, 'runtime'>): Line {
  return isSandboxed({ runtime }) ? muted(runtime) : bold(bad('HOST'));
}

/** In whole minutes at the finest, so that a screen at rest does not flicker. */
export function age(since: string, now: number): string {
  const seconds = (now - Date.parse(since)) / 1000;
  return seconds >= 60 ? duration(seconds) : 'now';
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${Math.floor(seconds)}s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

export function size(megabytes: number): string {
  return megabytes < 1024 ? `${Math.round(megabytes)}MB` : `${Number((megabytes / 1024).toFixed(1))}GB`;
}

/** A reviewer keeps nothing that it writes, so what changes in its directory is its author's work. */
export function changesLabel({ state: { changes }, reviewOf }: Session): Line {
  if (!changes || reviewOf || changes.files === 0) return undefined;
  if (changes.added + changes.removed === 0) return muted(counted(changes.files, 'file'));
  return lineCounts(changes);
}

export function lineCounts({ added, removed }: Record<'added' | 'removed', number | null>): Line {
  return [good(`+${added}`), ' ', bad(`-${removed}`)];
}

export function branchOf({ state, worktree }: Session): string | undefined {
  return state.branch ?? worktree?.branch;
}

/** Use against each limit that has been measured, the tightest first. */
export function useLabels({ state, running }: Session, now: number): { short: Line; long: Line; tight: boolean }[] {
  const { usage, limits, status } = state;
  if (!running || !usage || !limits) return [];
  const unmeasured =
    usage.measuredAt && status !== 'paused' && !state.hibernated ? (now - Date.parse(usage.measuredAt)) / 1000 : 0;
  const seconds = usage.seconds === undefined ? undefined : usage.seconds + Math.max(0, unmeasured);
  const gauges = [
    { name: 'disk', used: usage.diskMb, limit: limits.diskMb, format: size },
    { name: 'memory', used: usage.memoryMb, limit: limits.memoryMb, format: size },
    { name: 'processes', used: usage.processes, limit: limits.maxProcesses, format: String },
    { name: 'time', used: seconds, limit: limits.timeoutSeconds, format: duration },
    { name: 'tokens', used: usage.tokens, limit: limits.maxTokens, format: shortCount },
    { name: 'cost', used: usage.costUsd, limit: limits.maxCostUsd, format: dollars },
  ];
  return gauges
    .flatMap(({ used, limit, ...rest }) => (used !== undefined && limit ? [{ ...rest, used, limit }] : []))
    .sort((a, b) => b.used / b.limit - a.used / a.limit)
    .map(({ name, used, limit, format }) => {
      const tight = used / limit >= NEARLY_USED_UP;
      const paint = tight ? attention : muted;
      return {
        tight,
        short: paint(`${name} ${Math.floor((100 * used) / limit)}%`),
        long: paint(`${name} ${format(used)}/${format(limit)}`),
      };
    });
}

/** A row has room for one figure: the cost, or the tokens where a price is unknown, since the rest may be a tiny part. */
export function spentLabel({ state: { spent } }: Session): { short?: Line; long?: Line } {
  if (!spent) return {};
  if (isUnknown(spent)) return { long: muted('usage unknown') };
  const tokens = `${shortCount(totalTokens(spent))} tokens`;
  const isPriced = !spent.unpriced;
  return {
    short: muted(isPriced ? costText(spent) : tokens),
    long: muted(`${tokens}, ${isPriced ? costText(spent) : 'price unknown'}`),
  };
}

export function retryLabel({ state: { retryAt } }: Session, now: number): Line {
  return retryAt && attention(limitText(retryAt, now));
}

/** Why it has no processes. */
export function endingLabel({ state, running }: Session): Line {
  if (state.hibernated) return (state.hibernated.failure ? attention : muted)(hibernationText(state.hibernated));
  if (running) return undefined;
  if (state.interrupted) return attention('interrupted');
  if (state.status === 'failed' && state.inSetup) return bad('setup failed');
  return state.status === 'failed' && state.exitCode !== null && muted(`exit ${state.exitCode}`);
}

export function conflictLabels({ state }: Session): Line[] {
  return (state.conflicts?.found ?? []).map((found) => bad(`conflicts with ${found.with}: ${found.files.join(', ')}`));
}

export function portLabels({ state }: Session): Line[] {
  return state.ports.map(({ sandbox, host }) => `localhost:${host}${sandbox === host ? '' : ` → ${sandbox}`}`);
}

/** A fault starts with the path of its file, which would leave no room in a line for the fault itself. */
export function withShortPath(fault: string): string {
  return fault.replace(/^\/.*?\/([^/]+\/sandbox\.toml)/, '…/$1');
}

export function keyTo(key: string, action: string): Line {
  return [bold(accent(key)), ' ', action];
}

export function dotted(parts: Line[]): Line {
  return joined(parts, muted(' · '));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function named(sessions: Session[]): string {
  return sessions.length === 1 && sessions[0] ? sessions[0].name : counted(sessions.length, 'session');
}

export function oneLine(text: string): string {
  return text.replace(/\n\s*/g, '. ');
}
