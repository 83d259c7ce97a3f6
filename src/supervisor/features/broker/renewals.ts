import type { RenewalRequest } from '../../../credentials/withheld.ts';
import type { TokenAnswer } from '../../../network/broker/token-endpoint.ts';
import type { Supervised } from '../../core/feature.ts';

const PATIENCE_MS = 30_000;
const AWAY = 'The sign-in is renewed by the machine that started this session, which did not answer.';
/** Agents take a refusal to mean that they are signed out, and keep their tokens after any other failure. */
const UNAVAILABLE: TokenAnswer = { status: 503, text: JSON.stringify({ error: { message: AWAY } }) };

/**
 * At a site, where a sign-in has no refresh token: asks the laptop for new tokens. The state says that there is a request,
 * and the link then comes for it.
 */
export class Renewals {
  private readonly open = new Map<number, { request: RenewalRequest; settle(answer: TokenAnswer): void }>();
  private last = 0;

  constructor(private readonly session: Supervised) {
    session.handle('renewals', () => [...this.open].map(([id, { request }]) => ({ ...request, id })));
    session.handle('renewed', (_client, id, answer) => this.open.get(id)?.settle(answer));
  }

  ask(request: RenewalRequest): Promise<TokenAnswer> {
    const { session, open } = this;
    const id = ++this.last;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        if (!session.state.warnings.includes(AWAY)) session.warn(AWAY);
        settle(UNAVAILABLE);
      }, PATIENCE_MS);
      const settle = (answer: TokenAnswer): void => {
        clearTimeout(timer);
        open.delete(id);
        if (open.size === 0) session.update({ renewal: undefined });
        resolve(answer);
      };
      open.set(id, { request, settle });
      session.update({ renewal: id });
    });
  }

  close(): void {
    for (const { settle } of this.open.values()) settle(UNAVAILABLE);
  }
}
