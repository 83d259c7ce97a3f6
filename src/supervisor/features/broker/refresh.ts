import { isTree, type Tree } from '../../../agents/home.ts';
import { pickKeys } from '../../../agents/tree.ts';
import { parseJson } from '../../../base/stored.ts';
import { expiryBeside, type Token, tokensBeside, withRefresh } from '../../../credentials/token-file.ts';
import type { Send, TokenAnswer } from '../../../network/broker/token-endpoint.ts';
import type { SignInFile } from './sign-in-file.ts';

/** All that is taken from the agent's request, so that nothing can make the provider put the token elsewhere. */
export const CLIENT_FIELDS = ['client_id', 'client_secret', 'scope'];
/** An agent that asks this soon after a refresh only lost the race for it. */
const JUST_NOW_MS = 60_000;
/** Agents ask about five minutes before a token expires. */
const MARGIN_MS = 10 * 60_000;

interface Asked {
  /** Where the refresh token lies in the file. */
  place: string[];
  fields: Tree;
  /** Whether the provider has answered 401 to this access token. */
  wasRefused(access: string): boolean;
}

/** Answers an agent that wants new tokens. The provider is asked only if no other session has done that already. */
export function refresh(file: SignInFile, asked: Asked, send: Send): Promise<TokenAnswer> {
  return file.alone(async () => {
    const { place, fields } = asked;
    let granted: Tree = {};
    if (!isFresh(file, asked)) {
      const refresh_token = tokensBeside(file.current, place).refresh?.value;
      const answer = await send({ ...pickKeys(fields, CLIENT_FIELDS), grant_type: 'refresh_token', refresh_token });
      const json = parseJson(answer.text);
      if (answer.status !== 200 || !isTree(json) || typeof json.access_token !== 'string') return answer;
      file.replace(withRefresh(file.current, place, json), Date.now());
      granted = pickKeys(json, ['scope', 'expires_in', 'account', 'organization']);
    }
    const tokens = tokensBeside(file.current, place);
    const expiry = expiryBeside(file.current, place);
    const shown = (token?: Token): string | undefined => token && file.placeholderOf(token);
    const answer = {
      ...{ access_token: shown(tokens.access), refresh_token: shown(tokens.refresh), id_token: shown(tokens.id) },
      ...{ token_type: 'Bearer', scope: fields.scope },
      expires_in: expiry === undefined ? 3600 : Math.floor((expiry - Date.now()) / 1000),
    };
    return { status: 200, text: JSON.stringify({ ...answer, ...granted }) };
  });
}

function isFresh(file: SignInFile, { place, fields, wasRefused }: Asked): boolean {
  const { current } = file;
  const { access, refresh } = tokensBeside(current, place);
  if (!access || !refresh || wasRefused(access.value)) return false;
  const expiry = expiryBeside(current, place) ?? Infinity;
  if (Date.now() > expiry - Math.min(MARGIN_MS, (expiry - file.refreshedAt) / 2)) return false;
  return fields.refresh_token !== file.placeholderOf(refresh) || Date.now() - file.refreshedAt < JUST_NOW_MS;
}
