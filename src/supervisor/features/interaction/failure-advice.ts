import type { FailedTurn } from '../../../records/session.ts';

interface Subject {
  /** The session's name. */
  name: string;
  agent: string | null;
  /** The agent's own command that shortens its conversation. */
  compact?: string;
}

interface Kind {
  pattern: RegExp;
  cause: string;
  /** Whether it passes with time. */
  passes?: boolean;
  /** What to do before the turn is tried again. */
  first(subject: Subject): string;
}

const MAX_MESSAGE_LENGTH = 200;

/** The first that matches counts: a limit's message often names a key, and any message may name a connection. */
const KINDS: Kind[] = [
  {
    pattern: /prompt is too long|context (window|limit|length)|token count.*exceeds/i,
    cause: 'The context is full',
    first: ({ name, compact = '/compact' }) => `Make room with \`sandmux send ${name} ${compact}\``,
  },
  {
    pattern: /\b429\b|rate.?limit|usage limit|hit your.*limit|quota|exhausted|credit balance/i,
    cause: 'A rate or usage limit was reached',
    passes: true,
    first: () => "Wait until the provider's limit lifts",
  },
  {
    pattern: /\b401\b|api.?key|authenticat|unauthori[sz]ed|\b(log|sign)(ged|ed)?.?in\b|token.*(expired|revoked)/i,
    cause: 'The key or sign-in was not accepted',
    first: ({ name, agent }) =>
      `Set a new key or run \`sandmux login${agent ? ` ${agent}` : ''}\`, apply it with \`sandmux restart ${name}\``,
  },
  {
    pattern: /connect|fetch failed|ECONN|ENOTFOUND|timed? ?out|network|socket/i,
    cause: 'The connection to the model was lost',
    first: ({ name }) => `Check the network and \`sandmux logs --network ${name}\``,
  },
  {
    pattern: /\b5\d\d\b|overloaded|high demand/i,
    cause: "The model's server has a fault",
    passes: true,
    first: () => 'Wait a little',
  },
];

export function isLimitFailure({ cause }: FailedTurn): boolean {
  return KINDS.some((kind) => kind.passes && cause.startsWith(kind.cause));
}

/** Names the kind of failure that an agent's message stands for, and its cure. */
export function explainFailure(message: string, subject: Subject): FailedTurn {
  const words = message.replace(/\s+/g, ' ').trim();
  const kind = KINDS.find(({ pattern }) => pattern.test(words));
  const cause = kind?.cause ?? (words ? 'The request was refused' : 'The turn ended in an error');
  const shown = words.length > MAX_MESSAGE_LENGTH ? `${words.slice(0, MAX_MESSAGE_LENGTH)}…` : words;
  const retry = `try the turn again with \`sandmux continue ${subject.name}\`.`;
  return {
    cause: shown ? `${cause}: ${shown}` : cause,
    cure: kind ? `${kind.first(subject)}, then ${retry}` : `Send a changed prompt, or ${retry}`,
  };
}
