import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { quote } from 'shell-quote';
import { type Env, pickEnv } from '../../base/env.ts';
import { contains, distFile, ensureRuntimeDir, realPath, stateDir, userHome } from '../../base/paths.ts';
import { findHostProgram } from '../../base/programs.ts';
import { run } from '../../base/run.ts';
import { userSettingsFile } from '../../config/files.ts';
import { tmux, tmuxProgram } from '../../tmux/tmux.ts';
import { toolPaths, toolVariables } from '../../tools/installations.ts';

export const SESSION_NAME = 'trial';

const PASSED = /^(PATH|SHELL|USER|LOGNAME|LANG|LC_\w+|TZ|TERMINFO(_DIRS)?|LOCALE_ARCHIVE)$/;
const ENGINES = ['podman', 'docker'];
const ENGINE_VARIABLES = /^(HOME|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|DOCKER_\w+|CONTAINERS?_\w+)$/;

/** It clears up once its input ends, which also happens when the process that holds the other end is killed. */
const JANITOR = `read -r _
"$1" "$2" stop ${SESSION_NAME}
"$3" kill-server
chmod -R u+rwX "$4" "$5"
rm -rf "$4" "$5"`;

/** A home, a project and a tmux server of their own, with the user's programs and none of their settings or keys. */
export class ScratchMachine {
  readonly project: string;
  readonly env: Env;
  readonly close: () => Promise<void>;
  private readonly engines: string;

  constructor(private readonly user: Env) {
    const tmuxFile = tmuxProgram(user);
    // Below the user's home, since a sandbox is never shown the whole of a folder that holds its own.
    mkdirSync(stateDir(user), { recursive: true, mode: 0o700 });
    const root = realPath(mkdtempSync(join(stateDir(user), 'agent-test-')));
    // A socket's path is short.
    const ram = mkdtempSync(join(ensureRuntimeDir(user), 't'));
    const home = join(root, 'home');
    this.engines = join(root, 'engines');
    this.project = join(home, 'project');
    this.env = {
      ...pickEnv(user, (name) => PASSED.test(name)),
      ...toolVariables(user),
      ...{
        HOME: home,
        PATH: `${this.engines}:${user.PATH}`,
        XDG_RUNTIME_DIR: ram,
        TMUX_TMPDIR: ram,
        TERM: 'xterm-256color',
      },
    };
    const args = ['-c', JANITOR, 'sh', process.execPath, distFile('sandmux.js'), tmuxFile, root, ram];
    const janitor = run('/bin/sh', args, { env: this.env, stdio: ['pipe', 'ignore', 'ignore'], detached: true });
    this.close = async () => {
      janitor.stdin.end();
      await janitor;
    };
  }

  async open(): Promise<void> {
    for (const dir of ['objects', 'refs']) mkdirSync(join(this.project, '.git', dir), { recursive: true });
    writeFileSync(join(this.project, '.git/HEAD'), 'ref: refs/heads/main\n');
    this.linkTools(this.user);
    this.wrapEngines(this.user);
    // Its size is that of the sessions' windows, and it keeps the server alive across a restart.
    await tmux({ env: this.env }, ['new-session', '-d', '-s', 'sandmux', '-x', '100', '-y', '30', '--', 'cat', '-']);
  }

  writeSettings(text: string): void {
    writeWithFolders(userSettingsFile(this.env), text);
  }

  /** A version manager's shim looks for its programs in the home. */
  private linkTools(user: Env): void {
    const paths = [...new Set(toolPaths(user, '/'))].filter((path) => contains(userHome(user), path));
    for (const path of paths.filter((one) => !paths.some((other) => other !== one && contains(other, one)))) {
      const link = join(userHome(this.env), relative(userHome(user), path));
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(path, link);
    }
  }

  /** An engine finds its images and its daemon through the user's own home and variables. */
  private wrapEngines(user: Env): void {
    const variables = Object.entries(pickEnv(user, (name) => ENGINE_VARIABLES.test(name))).map((pair) =>
      pair.join('='),
    );
    for (const engine of ENGINES) {
      const file = findHostProgram(engine, user);
      const command = file && quote(['/usr/bin/env', '-u', 'XDG_RUNTIME_DIR', ...variables, file]);
      if (command) writeWithFolders(join(this.engines, engine), `#!/bin/sh\nexec ${command} "$@"\n`, 0o700);
    }
  }
}

function writeWithFolders(file: string, text: string, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
}
