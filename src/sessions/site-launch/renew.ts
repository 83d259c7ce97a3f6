// The laptop's side of a remote session's sign-in. The refresh token is used here, and only what expires goes back.
import { lookup } from 'node:dns/promises';
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { createSecureContext } from 'node:tls';
import { array, boolean, type infer as Infer, maxLength, number, object, optional, record, string } from 'zod/mini';
import { isTree, type Tree } from '../../agents/home.ts';
import { pickKeys } from '../../agents/tree.ts';
import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { parseJson } from '../../base/stored.ts';
import { readSignIn } from '../../credentials/sets.ts';
import { expiryBeside, type TokenFile, tokensBeside, withRefresh } from '../../credentials/token-file.ts';
import { withoutRefreshTokens } from '../../credentials/withheld.ts';
import { saveRefresh, withSignInLock } from '../../home/shared-file.ts';
import type { TokenAnswer } from '../../network/broker/token-endpoint.ts';
import { usersAuthorities } from '../../network/broker/trust.ts';
import { urlTarget } from '../../network/host.ts';
import { NetworkLog } from '../../network/log.ts';
import { parentProxies } from '../../network/parent-proxy.ts';
import { Origin } from '../../network/proxy/origin.ts';
import { readSession } from '../../records/read.ts';
import { callSite } from '../../sites/client.ts';
import { controlAtSite } from '../../sites/link/operations.ts';
import { CLIENT_FIELDS } from '../../supervisor/features/broker/refresh.ts';
import { keepSignInText, readLastLaunch } from './last-launch.ts';
import type { LentSignIn } from './sign-ins.ts';

const PATIENCE_MS = 25_000;
/** A token with less time left than this is not worth lending. */
const MARGIN_MS = 60_000;
const CERTIFICATE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

const request = object({
  ...{ id: number(), path: string(), place: array(string()), url: string(), fields: record(string(), string()) },
  ...{ isJson: boolean(), userAgent: optional(string()) },
});
type Request = Infer<typeof request>;

/** The link's `Services.renew`: answers all that the session's supervisor has asked for. */
export async function renew(id: string, env: Env): Promise<void> {
  const place = { id, site: readSession(env, id)?.site };
  const asked = await callSite(env, place, controlAtSite, { name: 'renewals', args: [] });
  for (const one of array(request).check(maxLength(8)).parse(asked)) {
    const answer = await answerTo(one, id, env).catch((error: unknown) => failure(502, describeError(error)));
    await callSite(env, place, controlAtSite, { name: 'renewed', args: [one.id, answer] });
  }
}

/** The site is not trusted: it gets tokens only of a sign-in that it was lent, and from that provider's own endpoint. */
export async function answerTo(asked: Request, id: string, linksEnv: Env): Promise<TokenAnswer> {
  const { signIns, env = linksEnv } = readLastLaunch(linksEnv, id);
  const lent = signIns.find(({ path }) => path === asked.path);
  const provider = lent?.providers.find(({ id: name }) => name === undefined || name === asked.place[0]);
  if (!lent || !provider?.tokenUrls.includes(asked.url)) throw signInIsGone();
  const { shared } = lent;
  return withSignInLock(shared?.store ?? id, env, async () => {
    let file = { name: lent.path, text: currentText(lent) };
    if (!isNewer(file, asked)) {
      const refresh_token = tokensBeside(file, asked.place).refresh?.value;
      if (!refresh_token) throw signInIsGone();
      const fields = { ...pickKeys(asked.fields, CLIENT_FIELDS), grant_type: 'refresh_token', refresh_token };
      const { status, text } = await post(asked, fields, env);
      const granted = parseJson(text);
      if (status !== 200) return { status, text: text.replaceAll(refresh_token, '') };
      if (!isTree(granted) || typeof granted.access_token !== 'string') return failure(502, 'no token was granted');
      file = { ...file, text: withRefresh(file, asked.place, granted) };
      keep(lent, file.text, id, env);
    }
    return { status: 200, text: JSON.stringify(grantFrom(file, asked.place)) };
  });
}

/** The old refresh token is used up. If the set cannot be written, this session still has the new one. */
function keep({ shared, ...lent }: LentSignIn, text: string, id: string, env: Env): void {
  try {
    if (shared && saveRefresh(shared, { text, at: Date.now() }, env)) return;
  } catch {
    // It goes to RAM instead.
  }
  keepSignInText(env, id, { ...lent, text });
}

function currentText({ path, shared, text }: LentSignIn): string {
  const saved = shared && readSignIn(shared.store);
  const found = shared ? saved?.id === shared.id && saved.files[path] : text;
  if (!found) throw signInIsGone();
  return found;
}

/** Whether another session has refreshed it since the site got its copy. */
function isNewer(file: TokenFile, { place, fields }: Request): boolean {
  const lent = tokensBeside({ ...file, text: withoutRefreshTokens(file) }, place).refresh?.value;
  return lent !== fields.refresh_token && (expiryBeside(file, place) ?? Infinity) > Date.now() + MARGIN_MS;
}

function grantFrom(file: TokenFile, place: string[]): Tree {
  const { access, refresh, id } = tokensBeside({ ...file, text: withoutRefreshTokens(file) }, place);
  const expiry = expiryBeside(file, place);
  return {
    ...{ access_token: access?.value, refresh_token: refresh?.value, id_token: id?.value },
    expires_in: expiry && Math.floor((expiry - Date.now()) / 1000),
  };
}

/** By the user's own proxy and authorities, as a local session's refresh goes. */
async function post({ url, isJson, userAgent }: Request, fields: Tree, env: Env): Promise<TokenAnswer> {
  const address = new URL(`https://${url}`);
  const target = urlTarget(address.href);
  if (!target) throw signInIsGone();
  const parent = parentProxies(env)(target, 'tunnel');
  const addresses = parent ? [] : (await lookup(target.host, { all: true })).map((found) => found.address);
  const trust = createSecureContext({ ca: usersAuthorities(CERTIFICATE_VARIABLES.flatMap((name) => env[name] ?? [])) });
  const origin = new Origin(target, parent ? { parent } : { addresses }, { log: new NetworkLog(undefined) }, trust);
  const body = Buffer.from(
    isJson ? JSON.stringify(fields) : `${new URLSearchParams(fields as Record<string, string>)}`,
  );
  const headers = [
    ...['Content-Type', isJson ? 'application/json' : 'application/x-www-form-urlencoded'],
    ...['Content-Length', `${body.length}`, 'Accept', 'application/json', 'User-Agent', userAgent ?? 'sandmux'],
  ];
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const answer = await origin.request('POST', address.pathname, headers, Readable.from([body]), signal);
    return { status: answer.statusCode ?? 502, text: await readText(answer) };
  } finally {
    origin.close();
  }
}

function signInIsGone(): SandmuxError {
  return new SandmuxError('the machine that started this session no longer has its sign-in. Restart the session.');
}

function failure(status: number, message: string): TokenAnswer {
  return { status, text: JSON.stringify({ error: { message: `sandmux: ${message}` } }) };
}
