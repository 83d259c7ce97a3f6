import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The kernel's letter: `T` is stopped, `Z` a zombie. */
  state: string;
}

/** The processes of a pid namespace and of those nested in it, parents before their children. Linux only. */
export function processesOfNamespace(rootPid: number): ProcessInfo[] {
  const namespace = pidNamespaceOf(rootPid);
  if (!namespace) return [];
  const all = readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (processInfo(Number(name)) ?? []) : []));
  const members = new Set(all.filter(({ pid }) => pidNamespaceOf(pid) === namespace).map(({ pid }) => pid));
  // A shell that was opened beside the command has its parent outside, so there can be several tops.
  const found = all.filter(({ pid, parent }) => members.has(pid) && !members.has(parent));
  const children = new Map<number, ProcessInfo[]>();
  for (const info of all) children.set(info.parent, [...(children.get(info.parent) ?? []), info]);
  for (const { pid } of found) found.push(...(children.get(pid) ?? []));
  return found;
}

export function pidNamespaceOf(pid: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/ns/pid`);
  } catch {
    return undefined;
  }
}

/** Sends a signal to a process, or with a negative id to a group, that may have ended already. */
export function signalIfThere(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended.
  }
}

function processInfo(pid: number): ProcessInfo | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const [state = '', parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { pid, state, parent: Number(parent), group: Number(group) };
  } catch {
    return undefined;
  }
}
