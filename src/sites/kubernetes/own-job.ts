import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { parseJson } from '../../base/stored.ts';
import { type Job, type JobChange, mergePatch, nameOf } from './objects.ts';
import { TOKEN_DIR } from './pod.ts';

const REQUEST_MS = 10_000;

/** In a session's pod: changes its Job, and gives the result. This is all that the pod may ask of the API server. */
export function changeOwnJob(env: Env, id: string, change: JobChange): Promise<Job> {
  // The token is replaced while the pod runs.
  const read = (file: string): string => readFileSync(join(TOKEN_DIR, file), 'utf8').trim();
  return new Promise<Job>((resolve, reject) => {
    const options = {
      ...{ host: env.KUBERNETES_SERVICE_HOST, port: env.KUBERNETES_SERVICE_PORT, ca: read('ca.crt') },
      ...{ method: 'PATCH', path: `/apis/batch/v1/namespaces/${read('namespace')}/jobs/${nameOf(id)}` },
      headers: { authorization: `Bearer ${read('token')}`, 'content-type': 'application/merge-patch+json' },
      signal: AbortSignal.timeout(REQUEST_MS),
    };
    const call = request(options, (response) => {
      text(response).then((body) => {
        const answer = parseJson(body) as (Job & { message?: string }) | undefined;
        if (response.statusCode === 200 && answer) resolve(answer);
        else reject(new Error(answer?.message ?? `status ${response.statusCode}`));
      }, reject);
    });
    call.on('error', reject).end(JSON.stringify(mergePatch(change)));
  }).catch((error: Error) => {
    throw new SandmuxError(`the pod cannot report to the API server: ${error.message}`);
  });
}
