import { routeFetch } from '../route-fetch.ts';
import { sessionProxy } from '../tunnel-through-proxy.ts';
import type { Failure, UrlOrder } from './protocol.ts';

const TIMEOUT_MS = 60_000;
const MAX_SHOWN = 1000;

const INITIALIZE = {
  ...{ jsonrpc: '2.0', id: 1, method: 'initialize' },
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'sandmux', version: '1' } },
};

/** Greets a server by the way that the agent takes to it. The agent tells no one when it cannot connect. */
export async function probe({ url, headers, isSse }: UrlOrder): Promise<Failure | undefined> {
  // Behind a proxy of the user's own, a failure here would say nothing of the agent's way.
  if (!sessionProxy() && (process.env.https_proxy || process.env.HTTPS_PROXY)) return undefined;
  routeFetch();
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const accepting = { ...headers, accept: 'application/json, text/event-stream' };
  const greeting = isSse
    ? { headers: accepting }
    : {
        method: 'POST',
        body: JSON.stringify(INITIALIZE),
        headers: { ...accepting, 'content-type': 'application/json' },
      };
  try {
    const answer = await fetch(url, { ...greeting, signal, redirect: 'manual' });
    const session = answer.headers.get('mcp-session-id');
    // Without a token of the user's, it is the agent that signs in.
    const wantsSignIn = answer.status === 401 && Object.keys(headers).length === 0;
    if (answer.status >= 400 && !wantsSignIn) {
      const what = `refused the connection: ${answer.status} ${answer.statusText}`;
      return { what, output: (await answer.text()).slice(0, MAX_SHOWN) };
    }
    await answer.body?.cancel();
    const goodbye = { method: 'DELETE', headers: { ...headers, 'mcp-session-id': session ?? '' }, signal };
    if (session) await fetch(url, goodbye).catch(() => undefined);
    return undefined;
  } catch (error) {
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    return { what: 'cannot be reached', output: cause?.message || (cause?.code ?? message) };
  }
}
