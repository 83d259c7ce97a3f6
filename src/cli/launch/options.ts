import { type Command, InvalidArgumentError, Option } from 'commander';
import { isAbsolute, resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { expandHome } from '../../base/paths.ts';
import { MOUNT_FORMS, type MountSetting, readMount } from '../../config/mount.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import type { JsonOption } from '../output.ts';
import { workingDirectory } from '../working-directory.ts';

export type LaunchOptions = Omit<LaunchRequest, 'command' | 'dir'> & JsonOption & { dir?: string; attach?: boolean };

/** The options that `new`, `run` and `plan` share. They end at `--` or at the first word that is not one. */
export function withLaunchOptions(command: Command): Command {
  const runtimes = ['auto', 'bwrap', 'podman', 'docker', 'host'];
  return command
    .passThroughOptions()
    .argument('[command...]', 'an agent or any other program, with its arguments (default: the default agent)')
    .option('-p, --profile <name>', 'a profile or a role')
    .addOption(new Option('--runtime <name>', 'what isolates it; host isolates nothing').choices(runtimes))
    .option('-n, --name <name>', "the session's name")
    .option('-C, --dir <dir>', 'the directory to work in')
    .option('--instruction <text>', 'replace the configured instruction')
    .option('--no-instruction', 'pass no instruction')
    .option('--yolo', "skip the agent's permission prompts (default in a sandbox)")
    .option('--no-yolo', "keep the agent's permission prompts (default on the host)")
    .option('--prompt <text>', 'the first prompt')
    .option('--model <name>', "the model, by the agent's own name for it")
    .option('--adopt <id>', 'go on with a copy of a conversation that was begun outside sandmux')
    .option('-w, --worktree <branch>', 'work in a git worktree of its own, on that branch')
    .option('--credentials <name>', 'which saved sign-in or cfg profile to use')
    .option('-e, --env <name[=value]>', 'pass or set a variable; repeatable', collect(String))
    .option('--mount <spec>', 'show a path of the host: PATH, PATH:rw or PATH:INSIDE[:rw]; repeatable', collect(mount))
    .option(
      '--publish <port>',
      "make a port of the sandbox reachable on the host's loopback; repeatable",
      collect(port),
    )
    .option('-s, --shell', 'a shell in the sandbox that the command would have had');
}

export function toRequest(command: string[], { json, attach, dir = '.', ...options }: LaunchOptions): LaunchRequest {
  if (options.prompt?.trim() === '') throw new UsageError('--prompt is empty', 'Give it a text, or leave it out.');
  const path = expandHome(dir, process.env);
  return { ...options, command, dir: isAbsolute(path) ? resolve(path) : resolve(workingDirectory(), path) };
}

function collect<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

/** A relative path starts where the command was typed, and not at the workspace, which may be a new worktree. */
function mount(text: string): MountSetting {
  const read = readMount(text);
  if (!read) throw new InvalidArgumentError(`Write ${MOUNT_FORMS}.`);
  return /^~(\/|$)/.test(read.source) ? read : { ...read, source: resolve(workingDirectory(), read.source) };
}

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Give the sandbox's port, from 1 to 65535. The host's is chosen for you.");
}

export function onlyForNew(): Option {
  return new Option('--on <site>').hideHelp().argParser((site) => {
    throw new UsageError(
      '--on is only for `sandmux new`: `run` and `plan` are for this machine',
      `\`sandmux site test ${site}\` tries a profile there, and \`sandmux new --on ${site} --attach\` starts a session.`,
    );
  });
}
