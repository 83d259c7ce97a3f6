import type { Env } from '../base/env.ts';
import { type CallOptions, makeCall } from './caller.ts';
import { dialLink } from './link/dial.ts';
import type { Signature } from './operation.ts';
import type { Place } from './site.ts';

/**
 * Has an operation done at a site, through its link, which is started if need be. Once this resolves, the session's
 * local state is at least as new as the operation's end. Besides the operation's own errors it throws
 * `UnreachableError` where nothing was sent, and `LostContactError` where the outcome is not known.
 */
export async function callSite<Args, Result>(
  env: Env,
  { site, id }: Partial<Place>,
  { name, result }: Signature<Args, Result>,
  args: NoInfer<Args>,
  options?: CallOptions,
): Promise<Result> {
  if (site === undefined) throw new Error(`"${name}" was called for a session of this machine`);
  const request = { name, site, id, args, env };
  return makeCall(await dialLink(env, site), request, result, options);
}
