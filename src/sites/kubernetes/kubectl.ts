import { createInterface } from 'node:readline';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import type { Prompter } from '../../base/prompter.ts';
import { run } from '../../base/run.ts';
import { parseJson } from '../../base/stored.ts';
import { printable } from '../../base/text.ts';
import { UnreachableError } from '../errors.ts';
import type { SiteEntry } from '../site.ts';
import type { Kinds } from './objects.ts';

const GROUPS = { jobs: '/apis/batch/v1', pods: '/api/v1', events: '/api/v1', persistentvolumeclaims: '/api/v1' };
const REQUEST_MS = 30_000;
/** The API server ends a watch after this long. One that lasts much longer is on a dead connection. */
const WATCH_SECONDS = 1800;
/** kubectl then pings a quiet connection, and ends where no answer comes. Its own times add up to 45 seconds. */
const PINGS = { HTTP2_READ_IDLE_TIMEOUT_SECONDS: '4', HTTP2_PING_TIMEOUT_SECONDS: '6' };
const NOT_SIGNED_IN = /must be logged in|\(Unauthorized\)|getting credentials|provide credentials/;
const NO_CONTEXT = /context ".*" does not exist|cannot locate context|context was not found/;

export interface Query {
  labelSelector?: string;
  fieldSelector?: string;
  resourceVersion?: string;
}

export interface Change<Item> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: Item;
}

/** The API server has answered, and has said no. */
export class RefusedError extends SandmuxError {
  constructor(
    /** Its word for why, such as `Forbidden` or `NotFound`. */
    readonly reason: string,
    cause: string,
    cure?: string,
  ) {
    super(cause, cure);
  }
}

/** The user's kubectl, in a site's context and namespace. */
export class Kubectl {
  readonly site: string;
  readonly env: Env;
  private foundNamespace?: string;

  constructor(readonly entry: SiteEntry) {
    this.site = entry.name;
    this.env = { ...PINGS, ...entry.env };
  }

  /** The command as the user would type it. */
  get byHand(): string {
    return ['kubectl', ...this.argv([]).slice(1)].join(' ');
  }

  argv(args: string[]): [string, ...string[]] {
    const { kubernetes, namespace } = this.entry.setting;
    const kubectl = findHostProgram('kubectl', this.env);
    if (!kubectl)
      throw new SandmuxError('kubectl is not installed', 'Install it: https://kubernetes.io/docs/tasks/tools/');
    return [kubectl, `--context=${kubernetes}`, ...(namespace ? [`--namespace=${namespace}`] : []), ...args];
  }

  /** Gives its output. `input` goes to it as JSON. */
  async call(args: string[], input?: unknown, timeout = REQUEST_MS): Promise<string> {
    const [file, ...rest] = this.argv(args);
    const options = { env: this.env, timeout, input: input === undefined ? '' : JSON.stringify(input) };
    const { failed, timedOut, stdout, stderr } = await run(file, rest, options);
    if (failed) throw this.failure(timedOut ? 'it does not answer' : stderr);
    return stdout;
  }

  async namespace(): Promise<string> {
    const ofContext = (): Promise<string> => this.call(['config', 'view', '--minify', '-o=jsonpath={..namespace}']);
    return (this.foundNamespace ??= this.entry.setting.namespace ?? ((await ofContext()) || 'default'));
  }

  async list<Kind extends keyof Kinds>(kind: Kind, query: Query): Promise<{ items: Kinds[Kind][]; version: string }> {
    const list = parseJson(await this.call(['get', '--raw', await this.path(kind, { ...query })])) as
      { items?: Kinds[Kind][]; metadata: { resourceVersion: string } } | undefined;
    if (!list?.items) throw this.failure(`its list of ${kind} cannot be read`);
    return { items: list.items, version: list.metadata.resourceVersion };
  }

  /**
   * Tells of each change after the query's `resourceVersion`; without one, of all that exists first. Resolves when the
   * signal is aborted, or when the API server ends the watch in the ordinary way.
   */
  async watch<Kind extends keyof Kinds>(
    kind: Kind,
    query: Query,
    signal: AbortSignal,
    listener: (change: Change<Kinds[Kind]>) => void,
  ): Promise<void> {
    const path = await this.path(kind, { ...query, watch: '1', timeoutSeconds: String(WATCH_SECONDS) });
    if (signal.aborted) return;
    const [file, ...args] = this.argv(['get', '--raw', path]);
    const limits = { cancelSignal: signal, timeout: WATCH_SECONDS * 1000 + REQUEST_MS };
    const child = run(file, args, { env: this.env, buffer: { stdout: false }, ...limits });
    createInterface(child.stdout).on('line', (line) => {
      const change = parseJson(line) as Change<Kinds[Kind]> | undefined;
      // After an event of the type ERROR the server ends the watch.
      if (change && ['ADDED', 'MODIFIED', 'DELETED'].includes(change.type) && !signal.aborted) listener(change);
    });
    const { failed, timedOut, stderr } = await child;
    if (failed && !signal.aborted) throw this.failure(timedOut ? 'it does not answer' : stderr);
  }

  /** Lets a sign-in plugin of the kubeconfig ask on the user's terminal. It keeps the token that it gets. */
  async signIn(prompter: Prompter, problem: string): Promise<boolean> {
    if (!NOT_SIGNED_IN.test(problem)) return false;
    const [file, ...args] = this.argv(['get', '--raw', '/api']);
    const ask = (): Promise<{ failed: boolean }> =>
      run(file, args, { env: this.env, stdio: ['inherit', 'ignore', 'inherit'] });
    return !(await prompter.lendTerminal(ask)).failed;
  }

  /** What to make of kubectl's last words. */
  explain(stderr: string): { cause: string; cure: string; isRefusal?: boolean; reason?: string } {
    // Lines that start like E0131 are its log, and repeat the error.
    const lines = printable(stderr)
      .split('\n')
      .filter((line) => /\w/.test(line) && !/^([EWI]\d{4} |Warning: )/.test(line));
    const said = lines.find((line) => /^Error from server|^The .* is invalid/.test(line));
    const cause = (said ?? lines.at(-1) ?? 'the connection has ended')
      .replace(/^(Error from server( \(\w+\))?|error): (error when \w+ "STDIN": )?/, '')
      .trim();
    if (NOT_SIGNED_IN.test(stderr))
      return { cause, cure: `Sign in from a terminal with \`sandmux site test ${this.site}\`.`, isRefusal: true };
    const reason =
      said && (/^Error from server \((\w+)\)/.exec(said)?.[1] ?? (said.startsWith('The') ? 'Invalid' : ''));
    const correct = (key: string): string => `\`sandmux config set sites.${this.site}.${key} NAME\``;
    if (NO_CONTEXT.test(cause))
      return { cause, cure: `Choose one of \`kubectl config get-contexts\`, and run ${correct('kubernetes')}.` };
    const [, missing] = /^namespaces "(.*)" not found/.exec(cause) ?? [];
    if (missing) {
      const make = `\`${this.byHand} create namespace ${missing}\``;
      return { cause, reason, cure: `Make it with ${make}, or name another with ${correct('namespace')}.` };
    }
    if (/ cannot \w+ resource /.test(cause))
      return {
        cause,
        reason,
        cure: `Run \`sandmux site setup ${this.site}\`, which prints the roles that are needed.`,
      };
    if (/exceeded quota/.test(cause))
      return { cause, reason, cure: 'Make room with `sandmux rm` or `sandmux prune`, or have the quota raised.' };
    return { cause, reason, cure: `See whether \`${this.byHand} get jobs\` works.` };
  }

  failure(stderr: string): SandmuxError {
    const { cause, cure, isRefusal, reason } = this.explain(stderr);
    if (reason) return new RefusedError(reason, `${this.site} has refused: ${cause}`, cure);
    return Object.assign(new UnreachableError(`${this.site} is unreachable: ${cause}`, cure), { isRefusal });
  }

  private async path(kind: keyof Kinds, query: Record<string, string>): Promise<string> {
    return `${GROUPS[kind]}/namespaces/${await this.namespace()}/${kind}?${new URLSearchParams(query)}`;
  }
}
