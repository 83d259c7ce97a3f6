export interface MountSetting {
  /** As written: it may start with `~`, or be relative to the workspace. */
  source: string;
  /** Absent means the same path as on the host. */
  target?: string;
  writable: boolean;
}

export const MOUNT_FORMS = '"PATH", "PATH:rw", "PATH:INSIDE" or "PATH:INSIDE:rw"';

/** The inverse of reading a mount. */
export function formatMount({ source, target, writable }: MountSetting): string {
  return [source, target, writable && 'rw'].filter(Boolean).join(':');
}

export function readMount(text: string): MountSetting | undefined {
  const parts = text.trim().split(':');
  const mode = parts.length > 1 && /^r[ow]$/i.test(parts.at(-1) ?? '') ? parts.pop() : 'ro';
  const [source, target, ...extra] = parts;
  const targetIsAbsolute = target === undefined || /^(\/|~$|~\/)/.test(target);
  if (!source || !targetIsAbsolute || extra.length > 0) return undefined;
  return { source, ...(target && { target }), writable: mode?.toLowerCase() === 'rw' };
}
