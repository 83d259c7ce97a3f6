// Both sides of the exchange of what is in Git LFS.
import { array, boolean, int, minimum, object, regex, string, void as nothing } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { type Store, withScratch } from '../../git/checkpoints/store.ts';
import { hasPlainLfs } from '../../git/core/filters.ts';
import { usesLfs } from '../../git/core/git-folders.ts';
import { keepLfsObjects, type LfsObject, pointersIn, sendLfsObjects, storedAmong } from '../../git/transfer/lfs.ts';
import { receiveUntrusted } from '../../git/transfer/packs.ts';
import { siteFolders } from '../../git/transfer/site-folders.ts';
import { enableLfs, openSiteRepository } from '../../git/transfer/site-repository.ts';
import { callSite } from '../../sites/client.ts';
import { operation } from '../../sites/operation.ts';
import type { Place } from '../../sites/site.ts';
import { type InProject, withProjectLock, withReceived } from './receive.ts';

type ProjectPlace = Partial<Place> & InProject;

/** Sends the content of a state's files that the site lacks. What the user has not downloaded stays a pointer. */
export async function sendLfs(
  env: Env,
  place: ProjectPlace,
  store: Store,
  sealed: string,
  known: string[] = [],
): Promise<void> {
  const { repository, writer } = store;
  if (!hasPlainLfs(repository) || !usesLfs(repository.checkout, repository.commonDir)) return;
  const { project } = place;
  const stored = storedAmong(repository, await pointersIn(writer, [`${sealed}^{tree}`], known));
  const has = await callSite(env, place, offerLfs, { project, ids: stored.map(({ id }) => id) });
  const objects = stored.filter((_, index) => !has[index]);
  if (objects.length === 0) return;
  await callSite(
    env,
    place,
    receiveLfs,
    { project, objects },
    { stream: (stream) => sendLfsObjects(repository, objects, stream) },
  );
}

/** Fetches the content that the site's new commits and files point to. */
export async function fetchLfs(
  env: Env,
  place: ProjectPlace,
  store: Store,
  sealed: string,
  known: string[],
): Promise<void> {
  const { repository, writer } = store;
  if (!hasPlainLfs(repository)) return;
  const ids = (await pointersIn(writer, [sealed], known)).filter((id) => storedAmong(repository, [id]).length === 0);
  if (ids.length === 0) return;
  await withScratch(store, async (scratch) => {
    let file = '';
    const sent = await callSite(
      env,
      place,
      readLfs,
      { project: place.project, ids },
      {
        stream: async (stream) => (file = await receiveUntrusted(stream, scratch)),
      },
    );
    const asked = new Set(ids);
    const wrong =
      sent.find(({ id }) => !asked.has(id))?.id ?? (await keepLfsObjects(repository, sent, file, scratch))[0];
    if (!wrong) return;
    throw new SandmuxError(
      `${place.site} sent the wrong content for the Git LFS object ${wrong.slice(0, 12)}`,
      'Your files and branches are as they were. Run `git lfs fsck` in a shell of the session.',
    );
  });
}

export const offerLfs = operation(
  'offer-lfs',
  array(boolean()),
  ({ project, ids }: InProject & { ids: string[] }, { env, id }) =>
    withProjectLock(env, project, async () => {
      const repository = await openSiteRepository(siteFolders(env, id, project), env);
      await enableLfs(repository);
      return ids.map((each) => storedAmong(repository, [each]).length > 0);
    }),
);

export const receiveLfs = operation(
  'receive-lfs',
  nothing(),
  ({ project, objects }: InProject & { objects: LfsObject[] }, at) => {
    const folders = siteFolders(at.env, at.id, project);
    return withReceived(folders, at, async (file, scratch) => {
      const [wrong] = await keepLfsObjects(await openSiteRepository(folders, at.env), objects, file, scratch);
      if (wrong)
        throw new SandmuxError(
          `the Git LFS object ${wrong.slice(0, 12)} is damaged`,
          'Run `git lfs fsck` in the project.',
        );
    });
  },
);

export const readLfs = operation(
  'read-lfs',
  array(object({ id: string().check(regex(/^[0-9a-f]{64}$/)), size: int().check(minimum(0)) })),
  async ({ project, ids }: InProject & { ids: string[] }, { env, id, stream }) => {
    const repository = await openSiteRepository(siteFolders(env, id, project), env);
    const objects = storedAmong(repository, ids);
    await sendLfsObjects(repository, objects, stream);
    return objects;
  },
);
