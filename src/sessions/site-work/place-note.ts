import { boolean, object, optional, string } from 'zod/mini';
import { storeNote } from '../../git/checkpoints/store.ts';

/** What the laptop remembers of a session's work at its site. */
export const placeNote = storeNote('site', () =>
  object({
    /** The name of the project's folder there. */
    project: string(),
    /** Whether the site may have anything of the session. */
    isSent: optional(boolean()),
    /** The last commit that was put on the branch on this machine. */
    own: optional(string()),
    /** All that the site was last told, to spare telling it again. */
    told: optional(string()),
    /** The base's commit at that time. */
    baseTip: optional(string()),
  }),
);
