import { SandmuxError } from '../../base/errors.ts';
import { parentsOf, readHead } from '../core/head.ts';
import { type Git, readableName } from '../core/run.ts';
import { copiesIn } from '../core/worktree-note.ts';
import type { Store } from './store.ts';

// What was copied into a worktree often holds secrets, so it stays out of commits whatever the ignore rules say.

/** The raw names of all that was copied into the session's worktree. */
export function copiedInto({ worktree }: Store): ReturnType<typeof copiesIn> {
  return copiesIn(worktree?.path);
}

/** The copies that a commit of an index and these changed files would add to the repository. */
export async function copiesAmong(store: Store, index: Git, changed: string[]): Promise<string[]> {
  const copied = copiedInto(store);
  if (copied.size === 0) return [];
  const present = new Set([...changed, ...(await index.fields(['ls-files', '-z']))]);
  const copies = [...present].filter((name) => copied.has(name));
  return copies.length > 0 ? absentFrom(index, parentsOf(await readHead(store.repository)), copies) : [];
}

/** Refuses a branch on which a copy was committed, as an agent that may commit can do. A squash drops the history. */
export async function refuseCopiedFiles(store: Store, base: string, tip: string, squash = false): Promise<void> {
  const copied = copiedInto(store);
  if (copied.size === 0) return;
  const git = store.normal;
  const history = ['log', '-z', '-m', '--format=', '--name-only', '--no-renames', '--diff-filter=A', tip, `^${base}`];
  const names = await git.fields(squash ? ['ls-tree', '-r', '-z', '--name-only', tip] : [...history, '--']);
  const candidates = [...new Set(names)].filter((name) => copied.has(name));
  const committed = (await absentFrom(git, [base], candidates)).map(readableName).join(', ');
  if (!committed) return;
  throw new SandmuxError(
    `${committed} was copied from your checkout, and has been committed on ${store.worktree?.branch}`,
    `Run \`git rm --cached\` on it in ${store.repository.checkout} and merge with --squash, or merge with git if it should land.`,
  );
}

async function absentFrom(git: Git, commits: string[], names: string[]): Promise<string[]> {
  const listings = commits.map((commit) => git.fields(['ls-tree', '-r', '-z', '--name-only', commit]));
  const tracked = new Set((await Promise.all(listings)).flat());
  return names.filter((name) => !tracked.has(name));
}
