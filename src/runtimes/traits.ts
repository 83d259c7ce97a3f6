import type { RuntimeName } from '../config/settings.ts';
import { POD_HOME } from './pod/paths.ts';

/** What a runtime can do. Other code asks these, and never tests a runtime's name. */
export interface Traits {
  /** Whether a profile is enforced at all. */
  isolates: boolean;
  /** Whether the command has this machine's programs. Otherwise it has those of an image. */
  hasHostPrograms: boolean;
  /** Whether `syscall_filter` applies. */
  filtersCalls: boolean;
  /** Set where the sandbox's loopback is the supervisor's too. */
  sharesLoopback?: true;
  /** Set where the session's sandbox is the only one that there can be, so further commands have to enter it. */
  isSingle?: true;
  /** The one home that it can mount, if it cannot mount any. */
  fixedHome?: string;
  /** What the agent is told that it runs in, and the name of that notice. */
  notice?: { name: 'sandbox-bwrap' | 'sandbox-container'; place: string };
}

const container: Traits = {
  isolates: true,
  hasHostPrograms: false,
  filtersCalls: false,
  notice: { name: 'sandbox-container', place: 'container' },
};

/** Apart from the runtimes themselves, so that a list of sessions need not load them. */
export const TRAITS: Record<RuntimeName, Traits> = {
  bwrap: {
    isolates: true,
    hasHostPrograms: true,
    filtersCalls: true,
    notice: { name: 'sandbox-bwrap', place: 'bubblewrap sandbox' },
  },
  podman: container,
  docker: container,
  pod: { ...container, sharesLoopback: true, isSingle: true, fixedHome: POD_HOME },
  host: { isolates: false, hasHostPrograms: true, filtersCalls: false },
};

/** Also true for `auto`, and for a runtime of a newer release. */
export function isSandboxed({ runtime }: { runtime: string }): boolean {
  return (TRAITS as Partial<Record<string, Traits>>)[runtime]?.isolates ?? true;
}
