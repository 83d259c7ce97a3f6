import { userInfo } from 'node:os';
import type { Agent } from '../agents/agent.ts';
import { IMAGE_USER } from '../image/name.ts';
import type { SavedSignIn } from './sets.ts';

/** Turns a key that only one host and user name can read into a variable, which serves under every runtime. */
export function withKeyUnsealed<T extends Pick<SavedSignIn, 'env' | 'files'>>({ signIn }: Agent, saved: T): T {
  const { sealedKey, files, signsIn } = signIn;
  if (!sealedKey) return saved;
  const { [sealedKey.file]: text, ...others } = saved.files;
  if (!text || files.slice(0, signsIn).some((path) => path in others)) return saved;
  const key = sealedKey.open(text, IMAGE_USER.name) ?? sealedKey.open(text, userInfo().username);
  return key ? { ...saved, files: others, env: { ...saved.env, [sealedKey.variable]: key } } : saved;
}
