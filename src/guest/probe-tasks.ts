/** One thing to try from inside a sandbox. */
export type Attempt =
  | { do: 'write' | 'read'; path: string }
  | { do: 'connect'; host: string; port: number; by: 'proxy' | 'direct' }
  /** The program is in Base64, and exits with an errno. */
  | { do: 'execute'; program: string };

/** `null` where the attempt worked, else the error's code or message. */
export type AttemptResults = Record<string, string | null>;

/** What `profile test` asks of the probe. A task that goes over a limit then waits to be stopped. */
export type ProbeTask =
  | { task: 'attempt'; attempts: Record<string, Attempt> }
  /** Asks for each path with the key in that variable, and gives all that it can see: its variables and the answers. */
  | { task: 'send'; url: string; calls: Record<string, string> }
  | { task: 'fill'; dirs: string[]; megabytesEach: number }
  | { task: 'spawn'; count: number }
  | { task: 'allocate'; megabytes: number }
  | { task: 'wait' }
  | { task: 'spin' };
