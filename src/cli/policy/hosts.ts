import { describeError, SandmuxError, UsageError } from '../../base/errors.ts';
import { shortenHome } from '../../base/paths.ts';
import { userSettingsFile } from '../../config/files.ts';
import { askedTarget, describeTarget, isStandardPort, splitPort, urlTarget } from '../../network/host.ts';
import { normalizePattern } from '../../network/policy.ts';
import { request } from '../../records/control.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { whileAwake } from '../../sessions/hibernation.ts';
import { HOST_SET_NAMES, isHostSet } from '../../tools/host-sets.ts';
import { type JsonOption, report } from '../output.ts';
import type { AllowOptions } from './options.ts';

export async function allowHost(name: string, text: string, options: AllowOptions): Promise<void> {
  const { host, port: given } = readHost(text);
  const session = findSession(process.env, name);
  const port = [given ?? askedPort(session, host)].find((number) => number && !isStandardPort(number));
  await whileAwake(session, process.env, (awake) => request(awake, 'allow', host, port));
  const allowed = `${session.name} may now reach ${describeTarget({ host, port: port ?? 443 })}`;
  const unsaved = (error: unknown): never => {
    const Failure = error instanceof UsageError ? UsageError : SandmuxError;
    throw new Failure(`${allowed}, but that was not saved to its profile`, describeError(error));
  };
  const saved = options.save ? await save(session, host, port).catch(unsaved) : null;
  report(options, { session: session.name, host, port: port ?? null, savedTo: saved }, () => {
    if (!saved) return allowed;
    const portNote = port ? `, where port ${port} is now open toward all its hosts` : '';
    return `${allowed}\nSaved to profile ${session.profile} in ${shortenHome(saved, process.env)}${portNote}`;
  });
}

export async function denyHost(name: string, text: string, options: JsonOption): Promise<void> {
  const { host } = readHost(text);
  const session = findSession(process.env, name);
  await whileAwake(session, process.env, (awake) => request(awake, 'deny', host));
  report(options, { session: session.name, host }, () => `${session.name} is refused ${host}, on every port`);
}

/** A pasted URL is taken for its host and port. */
function readHost(text: string): { host: string; port?: number } {
  if (isHostSet(text.trim().toLowerCase())) return { host: text.trim().toLowerCase() };
  const parts = text.includes('://') ? urlTarget(text) : splitPort(text.trim());
  const host = parts && normalizePattern(parts.host);
  if (host) return { host, port: parts.port };
  throw new UsageError(
    `${JSON.stringify(text)} is not a host`,
    `Write a name such as example.com, *.example.com or example.com:8080, an IP address, or one of ${HOST_SET_NAMES.join(', ')}.`,
  );
}

/** Naming a host that waits in the inbox answers that question, whatever its port. */
function askedPort({ state }: Session, host: string): number | undefined {
  return state.inbox.map(({ id }) => askedTarget(id)).find((target) => target?.host === host)?.port;
}

/** Always to the user's own file: a project's would hand the host to everyone who shares it. */
async function save({ profile }: Session, host: string, port: number | undefined): Promise<string> {
  const { addToList } = await import('../../config/edit.ts');
  const file = userSettingsFile(process.env);
  await addToList(file, ['profiles', profile, 'allowed_domains'], [host]);
  if (port) await addToList(file, ['profiles', profile, 'allowed_ports'], [port]);
  return file;
}
