import { join } from 'node:path';
import type { Git } from '../core/run.ts';
import { entryAt, readSmallFile } from '../core/small-file.ts';

/**
 * A text that changes when the branch moves, read without starting git. It is the branch's commit, unless the
 * repository keeps its refs in a reftable or in a very large file.
 */
export function branchStamp(commonDir: string, branch: string): string {
  const loose = readSmallFile(join(commonDir, 'refs/heads', branch));
  if (loose) return loose.trim();
  const file = join(commonDir, 'packed-refs');
  const packed = readSmallFile(file) ?? '';
  const end = packed.indexOf(` refs/heads/${branch}\n`);
  if (end >= 0) return packed.slice(packed.lastIndexOf('\n', end) + 1, end);
  return `${entryAt(file)?.mtimeMs} ${readSmallFile(join(commonDir, 'reftable/tables.list'))}`;
}

/** The commit of each branch, by its name. */
export async function branchTips(git: Git): Promise<Map<string, string>> {
  const lines = await git.text(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads']);
  return new Map(lines.split('\n').map((line) => line.split(' ') as [string, string]));
}

/** Compares any number of branches with one base, from a single reading of the history since they all left it. */
export class BaseHistory {
  private readonly inBase: Set<string>;
  private readonly counts = new Map<string, number>();

  private constructor(
    private readonly parents: Map<string, string[]>,
    tip: string,
  ) {
    this.inBase = this.reachedFrom([tip]);
  }

  static async read(git: Git, tip: string, branches: string[]): Promise<BaseHistory> {
    const commits = [...new Set([tip, ...branches])];
    const shared = await git.ask(['merge-base', '--octopus', tip, ...commits]);
    const lines = await git.text(['rev-list', '--parents', ...commits, ...(shared ? [`^${shared}`] : []), '--']);
    const rows = lines.split('\n').map((line) => line.split(' '));
    return new BaseHistory(new Map(rows.flatMap(([commit, ...parents]) => (commit ? [[commit, parents]] : []))), tip);
  }

  /** How many of the base's commits none of these has. */
  lackedBy(commits: string[]): number {
    const key = commits.join();
    const count =
      this.counts.get(key) ??
      this.inBase.size - [...this.reachedFrom(commits)].filter((commit) => this.inBase.has(commit)).length;
    this.counts.set(key, count);
    return count;
  }

  private reachedFrom(commits: string[]): Set<string> {
    const reached = new Set(commits.filter((commit) => this.parents.has(commit)));
    // A set's iterator also visits what is added meanwhile.
    for (const commit of reached) {
      for (const parent of this.parents.get(commit) ?? []) if (this.parents.has(parent)) reached.add(parent);
    }
    return reached;
  }
}
