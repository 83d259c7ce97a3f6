import { closeSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Env, pickEnv } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { linksOnTheWayTo } from '../../base/links.ts';
import { contains, realPath, shortenHome, userHome } from '../../base/paths.ts';
import { findProgram, pathDirs } from '../../base/programs.ts';
import { placeAround, writablePlacesFile } from '../../base/writable-places.ts';
import type { ProgramOrder } from '../../guest/mcp/protocol.ts';
import type { HostCommand } from '../../runtimes/runtime.ts';

/** What a server on the host has of the user's variables unasked. Others may load code, as `NODE_OPTIONS` does. */
const INHERITED =
  /^(HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|DOCKER_HOST|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE)$/i;

/** Where in the home the usual launchers keep their settings and the servers that they have downloaded. */
const LAUNCHERS: [RegExp, string[]][] = [
  [/^(npx|npm)$/, ['.npmrc', '.npm']],
  [/^(pnpx|pnpm)$/, ['.npmrc', '.cache/pnpm', '.config/pnpm', '.local/share/pnpm']],
  [/^bunx?$/, ['.npmrc', '.bunfig.toml', '.bun']],
  [/^uvx?$/, ['.cache/uv', '.config/uv', '.local/share/uv']],
  [/^pipx$/, ['.cache/pipx', '.config/pip', '.local/share/pipx']],
];

/**
 * How to start a server on the host so that it runs nothing from `places`, the folders that a sandbox can write or could.
 * It starts in `/`, where `npx` finds no project, and those folders are off its PATH. It throws if the server names one.
 */
export function hostCommand({ argv, env: own }: ProgramOrder, env: Env, places: string[]): HostCommand {
  const placeOf = (path: string): string | undefined =>
    [realPath(path), ...linksOnTheWayTo(path).map((link) => link.path)]
      .map((step) => placeAround(step, places))
      .find(Boolean);
  const placeNamedIn = (text: string): string | undefined => pathsIn(text, env).map(placeOf).find(Boolean);
  const [command = '', ...args] = argv;
  const allDirs = pathDirs({ PATH: own.PATH ?? env.PATH });
  const PATH = allDirs.filter((dir) => !placeOf(dir)).join(':') || '/usr/bin:/bin';
  const file = findProgram(command, { PATH }) ?? findProgram(command, { PATH: allDirs.join(':') });
  if (!file) {
    const cure = 'Install it, or give its whole path. On the host a server does not start in the project.';
    throw new SandmuxError(`${command}: command not found`, cure);
  }

  const kept = LAUNCHERS.flatMap(([name, paths]) => (name.test(basename(command)) ? paths : []));
  const { PATH: _path, ...variables } = own;
  const place = [
    placeOf(file),
    ...[firstLine(file), ...args, ...Object.values(variables)].map(placeNamedIn),
    ...kept.map((path) => realPath(join(userHome(env), path))).map((path) => overlapping(path, places)),
  ].find(Boolean);
  if (place) {
    throw new SandmuxError(
      `it would run on the host with files from ${shortenHome(place, env)}, which a sandbox could write`,
      `Take on_host out, or keep its files elsewhere. ${shortenHome(writablePlacesFile(env), env)} lists such folders.`,
    );
  }
  const inherited = pickEnv(env, (name) => INHERITED.test(name) && !placeNamedIn(env[name] ?? ''));
  return { file, args, env: { ...inherited, ...variables, PATH }, cwd: '/' };
}

/** All that a word may mean as a path: itself, an option's value, an entry of a list, or a word of a shell's script. */
function pathsIn(text: string, env: Env): string[] {
  const expanded = text.replace(/\$HOME\b|(?<![\w/])~(?=\/)/g, () => userHome(env));
  const quoted = [...expanded.matchAll(/(["'])(.*?)\1/g)].map(([, , inner = '']) => inner);
  const words = [expanded, expanded.replace(/^[^/]*/, ''), ...quoted, ...expanded.split(/[\s=:,;&|()<>"'!]+/)];
  return [...new Set(words)].filter((word) => word.includes('/')).map((word) => word.replace(/^\/*/, '/'));
}

function overlapping(path: string, places: string[]): string | undefined {
  return places.find((place) => contains(place, path) || contains(path, place));
}

/** A script's, which names its interpreter. */
function firstLine(file: string): string {
  const start = Buffer.alloc(256);
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, start);
    closeSync(descriptor);
  } catch {
    // A program that may be run but not read is no script.
  }
  return /^#!([^\n\0]*)/.exec(start.toString())?.[1] ?? '';
}
