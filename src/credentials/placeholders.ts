import { createHmac } from 'node:crypto';

/** Clients tell one kind of key from another by these, so a placeholder keeps them. */
const KIND = /^(sk-ant-[a-z]+\d*-|sk-proj-|sk-|gh[pousr]_|github_pat_|glpat-|AIza|ya29\.)/;
/** Codex reads the account and the expiry from the claims. The signature is what makes them a token. */
const JWT_CLAIMS = /^eyJ[\w-]+\.eyJ[\w-]+\./;

/** The word that stands for a secret in one session. Without the session's salt it says nothing about the secret. */
export function placeholderFor(secret: string, salt: string): string {
  const start = (JWT_CLAIMS.exec(secret) ?? KIND.exec(secret))?.[0] ?? '';
  return `${start}sandmux0${createHmac('sha256', salt).update(secret).digest('hex').slice(0, 32)}`;
}

export function holdsPlaceholder(text: string): boolean {
  return /sandmux0[\da-f]{32}/.test(text);
}
