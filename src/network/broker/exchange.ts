import type { EventEmitter } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';

/** One request that carried an agent's hidden key, from the moment that its answer begins. It holds no secret. */
export interface Exchange {
  agent: string;
  /** The same in every session that uses this key or sign-in. It is safe in a file name. */
  credential: string;
  /** A sign-in's token, which is not billed by use. */
  isSubscription: boolean;
  host: string;
  method: string;
  /** With the query. */
  path: string;
  status: number;
  headers: IncomingHttpHeaders;
  /** The answer, decompressed, as it passes. `end` comes exactly once, also when the answer is cut off. */
  body: EventEmitter<{ data: [chunk: Buffer]; end: [] }>;
}
