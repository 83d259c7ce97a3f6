// What the laptop keeps of a session's last launch at a site, so that its link can act with nobody there to ask.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { array, object, string } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { ensureRuntimeDir, runtimeDir } from '../../base/paths.ts';
import { StoredFormat } from '../../base/stored.ts';
import { filesDir } from '../../records/paths.ts';
import type { LentSignIn } from './sign-ins.ts';

export interface Lent {
  /** The keys and variables that the session had to do without, each as a message would name it. */
  lacking: string[];
  signIns: LentSignIn[];
}

/** It has no secret, and outlasts a reboot. */
const onDisk = StoredFormat.partial<Lent>(() => object({ lacking: array(string()), signIns: array(object({})) }));
const inRam = StoredFormat.partial<{ env: Env; signIns: LentSignIn[] }>(() =>
  object({ env: object({}), signIns: array(object({})) }),
);

export function keepLastLaunch(env: Env, id: string, { lacking, signIns }: Lent): void {
  ensureRuntimeDir(env);
  inRam.write(ramFile(env, id), { env, signIns });
  onDisk.write(diskFile(env, id), { lacking, signIns: signIns.filter(({ shared }) => shared) });
}

/** `env` is that of the command which launched it, until this machine goes down. */
export function readLastLaunch(env: Env, id: string): Lent & { env?: Env } {
  return { lacking: [], signIns: [], ...onDisk.read(diskFile(env, id)), ...inRam.read(ramFile(env, id)) };
}

/** For a sign-in of no saved set, whose refreshed tokens only this session has. */
export function keepSignInText(env: Env, id: string, signIn: LentSignIn): void {
  const kept = inRam.read(ramFile(env, id));
  const signIns = kept?.signIns.map((other) => (other.path === signIn.path ? signIn : other)) ?? [];
  if (kept) inRam.write(ramFile(env, id), { ...kept, signIns });
}

export function forgetLastLaunch(env: Env, id: string): void {
  rmSync(ramFile(env, id), { force: true });
}

function diskFile(env: Env, id: string): string {
  return join(filesDir(env, id), 'lent.json');
}

function ramFile(env: Env, id: string): string {
  return join(runtimeDir(env), 'launches', `${id}.json`);
}
