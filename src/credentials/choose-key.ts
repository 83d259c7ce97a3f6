import { KEYS_BESIDE, type Provider } from '../agents/models.ts';
import type { VariableSource } from './env-files.ts';

/*
 * A base URL and the key that is set beside it are one credential. That address gets no key from another source, and
 * that key goes to no other address.
 */

/** A saved or exported sign-in that could serve for the provider. */
export interface SignInOffer {
  title: string;
  /** The user named it for this launch. */
  isExplicit: boolean;
}

export interface Address {
  url: string;
  /** Absent where the agent's settings give it. */
  source?: VariableSource;
}

export interface KeyChoice {
  provider: Provider;
  /** Absent for the provider's usual address. */
  address?: Address;
  key?: { name: string; value: string };
  usesSignIn: boolean;
  /** Where the key or sign-in is from. */
  from?: string;
  /** The address has a key of its own, so nothing else may stand in, even where that key cannot be had. */
  isPair: boolean;
  /** An address that is not used, because it has its own key and the user named another. */
  passedOver?: Address;
}

/** `sources` are in the order in which they are preferred. */
export function chooseKey(provider: Provider, sources: VariableSource[], signIn?: SignInOffer): KeyChoice {
  const found = findAddress(provider, sources);
  const owner = found && sources.find((source) => ownsAddress(source, found.url, provider));
  const explicit = sources.find((source) => source.isExplicit && keyIn(source, provider, urlIn(source, provider)));
  const canYield = provider.url === undefined && !found?.source?.isExplicit && !found?.source?.isForced;

  if (explicit && canYield) {
    // `-e NAME` takes a key from another source, and the address beside it there comes too.
    const key = keyIn(explicit, provider);
    const beside = key && sources.find((source) => urlIn(source, provider) && source.get(key.name) === key.value);
    const url = beside && urlIn(beside, provider);
    const chosen = { provider, key, usesSignIn: false, from: explicit.title };
    if (url) return { ...chosen, address: { url, source: beside }, isPair: true };
    if (owner && !owner.hasKeyHelper) return { ...chosen, passedOver: found, isPair: false };
    return { ...chosen, address: found, isPair: owner !== undefined };
  }
  if (owner && signIn?.isExplicit && canYield) {
    return { provider, usesSignIn: true, from: signIn.title, passedOver: found, isPair: false };
  }
  const base = { provider, address: found, isPair: owner !== undefined || provider.hasOwnKey === true };
  if (owner) return { ...base, key: keyIn(owner, provider, found.url), usesSignIn: false, from: owner.title };
  if (signIn && !explicit) return { ...base, usesSignIn: true, from: signIn.title };
  return { ...base, ...firstFreeKey(provider, sources, found?.url), usesSignIn: false };
}

/** The provider's best key in the first source that has one which may go to this address. */
export function firstFreeKey(
  provider: Provider,
  sources: VariableSource[],
  url?: string,
): Pick<KeyChoice, 'key' | 'from'> {
  const source = sources.find((candidate) => {
    const key = keyIn(candidate, provider, url);
    return key && !isBoundElsewhere(candidate, key.name, provider, url);
  });
  return source ? { key: keyIn(source, provider, url), from: source.title } : {};
}

/** A further secret, such as a header, under the same rule as a key. */
export function secretFor(
  { provider, address, isPair }: KeyChoice,
  name: string,
  sources: VariableSource[],
): string | undefined {
  const fits = (source: VariableSource): boolean => {
    if (!source.get(name) || isBoundElsewhere(source, name, provider, address?.url)) return false;
    const beside = urlIn(source, provider);
    return beside ? isSameAddress(beside, address?.url) : !(isPair && provider.urlVariable);
  };
  return sources.find(fits)?.get(name);
}

function findAddress(provider: Provider, sources: VariableSource[]): Address | undefined {
  if (provider.url) return { url: provider.url };
  const source = sources.find((candidate) => urlIn(candidate, provider));
  const url = source && urlIn(source, provider);
  return url ? { url, source } : undefined;
}

function urlIn(source: VariableSource, { urlVariable }: Provider): string | undefined {
  return urlVariable && source.get(urlVariable);
}

/** The key beside it may be one that this agent cannot use, and then it gets none. */
function ownsAddress(source: VariableSource, url: string, provider: Provider): boolean {
  if (provider.hasOwnKey) return false;
  return Object.entries(KEYS_BESIDE).some(
    ([variable, keys]) =>
      (variable === provider.urlVariable || keys.some((name) => provider.keyVariables.includes(name))) &&
      isSameAddress(source.get(variable), url) &&
      (source.hasKeyHelper === true || keys.some((name) => source.get(name))),
  );
}

function isBoundElsewhere(source: VariableSource, name: string, provider: Provider, url: string | undefined): boolean {
  const variables = Object.keys(KEYS_BESIDE).filter((variable) => KEYS_BESIDE[variable]?.includes(name));
  const beside = variables.flatMap((variable) => source.get(variable) ?? []);
  return beside.length > 0 && ![...beside, urlIn(source, provider)].some((other) => isSameAddress(other, url));
}

/** For an address of the user's, a gateway's token comes before a personal one. */
function keyIn(source: VariableSource, { keyVariables, urlVariable = '' }: Provider, url?: string): KeyChoice['key'] {
  const first = url ? (KEYS_BESIDE[urlVariable] ?? []).filter((name) => keyVariables.includes(name)) : [];
  const name = [...first, ...keyVariables].find((candidate) => source.get(candidate));
  return name ? { name, value: source.get(name) ?? '' } : undefined;
}

/** One agent wants the API's version in a base URL, and another does not. */
function isSameAddress(a: string | undefined, b: string | undefined): boolean {
  const plain = (url: string): string =>
    (URL.canParse(url) ? new URL(url).href : url).replace(/(\/v1(beta)?)?\/*$/, '');
  return a !== undefined && b !== undefined && plain(a) === plain(b);
}
