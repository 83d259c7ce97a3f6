// What a command can ask of the link itself. Any other call is passed on to the site.
import { void as nothing } from 'zod/mini';
import type { Signature } from '../operation.ts';
import { SEND } from './outbox.ts';

/** Resolves once the site answers and, given a session, the server beside that one. It may have a hint of `provide`'s. */
export const REACH: Signature<string | null, void> = { name: 'reach', result: nothing() };
/** Hangs up, so that the next connection meets what has been set up since. */
export const RECONNECT: Signature<null, void> = { name: 'reconnect', result: nothing() };
/** Sends the prompts in the session's local queue. */
export const DELIVER: Signature<null, { queued: boolean }> = { name: 'deliver', result: SEND.result };
/** Lasts for as long as a dashboard is open. */
export const DASHBOARD: Signature<null, void> = { name: 'dashboard', result: nothing() };
