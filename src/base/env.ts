/** A process's environment. It is always passed in, because a session's is its caller's and not the supervisor's. */
export type Env = Readonly<Record<string, string | undefined>>;

/** The variables that are set, of those whose name passes the test. */
export function pickEnv(env: Env, wanted: (name: string) => boolean = () => true): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined && wanted(entry[0])),
  );
}

/** Splits `NAME=value`. A bare `NAME` has no value. */
export function splitAssignment(text: string): [name: string, value?: string] {
  const at = text.indexOf('=');
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

/** Makes this the process's own environment, and so that of every program that it starts. */
export function adoptEnv(env: Env): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, pickEnv(env));
}
