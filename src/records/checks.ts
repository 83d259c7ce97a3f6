// What readers cannot do without in a session's two files. Every listing checks them all, which with zod's own types takes
// as long as parsing them. A newer release may know more agents, runtimes and statuses, so these are checked only as text.

type Fields = Partial<Record<string, unknown>>;

export function isRecord(value: unknown): boolean {
  const { id, name, createdAt, program, profile, runtime, dir, project, request } = value as Fields;
  return (
    [id, name, createdAt, program, profile, runtime, dir, project].every(isText) &&
    isObject(request) &&
    isListOf(request.command, isText) &&
    isText(request.dir)
  );
}

export function isState(value: unknown): boolean {
  const { status, since, exitCode, warnings, ports, inbox } = value as Fields;
  return (
    isText(status) &&
    isText(since) &&
    (exitCode === null || Number.isFinite(exitCode)) &&
    isListOf(warnings, isText) &&
    isListOf(ports, isObject) &&
    isListOf(inbox, isObject)
  );
}

function isText(value: unknown): boolean {
  return typeof value === 'string';
}

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isListOf(value: unknown, test: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && value.every(test);
}
