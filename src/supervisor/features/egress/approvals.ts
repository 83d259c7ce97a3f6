import { type HostSets, setOf } from '../../../network/host-sets.ts';
import { describeTarget, inboxId, type Target } from '../../../network/host.ts';
import type { HostSetName } from '../../../tools/host-sets.ts';
import type { Supervised } from '../../core/feature.ts';

export type Answer = 'allow' | 'save' | 'deny';

/** `set` is given where the answer is for the whole set of hosts that the target belongs to. */
type OnAnswer = (target: Target, answer: Answer, set?: HostSetName) => void | Promise<void>;

interface Question {
  target: Target;
  /** Lets each held connection go, saying whether there was an answer. */
  held: Set<(answered: boolean) => void>;
}

const MOST_QUESTIONS = 20;
export const HOLD_MS = 30_000;
const OVERFLOW_ID = 'network-overflow';
const ANSWERS: Record<string, Answer> = { a: 'allow', s: 'save', d: 'deny' };

/** Puts each blocked host in the inbox once, and holds its connections while someone is there to answer. */
export class Approvals {
  private readonly questions = new Map<string, Question>();
  private overflowed = false;

  constructor(
    private readonly session: Pick<Supervised, 'ask' | 'withdraw' | 'dashboardOpen'>,
    private readonly onAnswer: OnAnswer,
    private readonly holdMs = HOLD_MS,
    private readonly hostSets?: HostSets,
  ) {}

  /** Resolves to true when the host's question has been settled, and to false when the connection cannot wait. */
  async ask(target: Target): Promise<boolean> {
    const question = this.questions.get(target.host) ?? this.raise(target);
    if (!question || !this.session.dashboardOpen) return false;
    return new Promise((resolve) => {
      const release = (answered: boolean): void => {
        clearTimeout(timer);
        question.held.delete(release);
        resolve(answered);
      };
      const timer = setTimeout(release, this.holdMs, false).unref();
      question.held.add(release);
    });
  }

  /** Takes back the questions that no longer need an answer. Their connections are judged again. */
  settle(isDecided: (target: Target) => boolean): void {
    for (const { target, held } of this.questions.values()) {
      if (!isDecided(target)) continue;
      this.questions.delete(target.host);
      this.session.withdraw(inboxId(target));
      for (const release of held) release(true);
    }
  }

  private raise(target: Target): Question | undefined {
    if (this.questions.size >= MOST_QUESTIONS) return void this.noteOverflow();
    const question: Question = { target, held: new Set() };
    this.questions.set(target.host, question);
    const set = this.hostSets && setOf(this.hostSets, target.host);
    const wholeSet = [
      { key: 'A', label: `all of ${set} for this session` },
      { key: 'S', label: `keep all of ${set} in the profile` },
    ];
    const choices = [
      { key: 'a', label: 'allow for this session' },
      { key: 's', label: 'save to the profile' },
      ...(set ? wholeSet : []),
      { key: 'd', label: 'deny' },
    ];
    const context = [`A program in the sandbox wants to connect to ${target.host}, port ${target.port}.`];
    const members = set ? [...new Set(this.hostSets?.[set].map(describeTarget))] : [];
    if (set) context.push(`It belongs to ${set}, whose hosts are needed together: ${members.join(', ')}.`);
    const item = { id: inboxId(target), kind: 'network', detail: `blocked ${describeTarget(target)}` } as const;
    this.session.ask({ ...item, context, choices }, (key) =>
      this.onAnswer(target, ANSWERS[key.toLowerCase()] ?? 'deny', key in ANSWERS ? undefined : set),
    );
    return question;
  }

  private noteOverflow(): void {
    if (this.overflowed) return;
    this.overflowed = true;
    const detail = `more than ${MOST_QUESTIONS} hosts were blocked; the rest are in logs --network`;
    this.session.ask({ id: OVERFLOW_ID, kind: 'network', detail, choices: [{ key: 'd', label: 'dismiss' }] }, () =>
      this.session.withdraw(OVERFLOW_ID),
    );
  }
}
