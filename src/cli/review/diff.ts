import { printable } from '../../base/text.ts';
import { changedFiles, patchOf, totalOf, type FileChange } from '../../git/checkpoints/diff.ts';
import { rangeOf } from '../../sessions/review/changes.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { openSessionStore } from '../../sessions/review/open.ts';
import { note, report, type JsonOption } from '../output.ts';
import { formatTable } from '../table.ts';

const COLOURS: [RegExp, string][] = [
  [/^(diff --git |--- (a\/|"a\/|\/dev\/null)|\+\+\+ (b\/|"b\/|\/dev\/null))/, '1'],
  [/^@@/, '36'],
  [/^\+/, '32'],
  [/^-/, '31'],
];

export async function diff(name: string, options: JsonOption & { turn?: boolean; stat?: boolean }): Promise<void> {
  const { env, stdout } = process;
  const session = await findWork(env, name);
  const store = await openSessionStore(session, env);
  const range = await rangeOf(session, store, options.turn ? 'turn' : 'all', env);
  const patch = options.stat ? undefined : await patchOf(store, range);
  if (patch && !options.json) {
    if (patch.length === 0) note(`${session.name} has changed nothing`);
    // A pipe gets the bytes, so that `git apply` can take them. A terminal must not obey what the agent wrote.
    stdout.write(stdout.isTTY ? forTerminal(patch.toString(), !env.NO_COLOR) : patch);
    return;
  }
  const files = (await changedFiles(store, range)).map(({ before: _before, after: _after, ...file }) => file);
  const { added, removed } = totalOf(files);
  const result = { session: session.name, added, removed, files, patch: patch?.toString() };
  report(options, result, () => formatTable([...files.map(rowOf), ['total', `+${added}`, `-${removed}`]]));
}

function rowOf({ status, path, oldPath, added, removed }: FileChange): string[] {
  const counts = added === null ? ['binary', ''] : [`+${added}`, `-${removed}`];
  return [status, ...counts, (oldPath ? `${oldPath} → ${path}` : path).replaceAll('\n', '\\n')];
}

function forTerminal(patch: string, coloured: boolean): string {
  return printable(patch.replaceAll('\r\n', '\n')).replace(/^.+$/gm, (line) => {
    const colour = coloured && COLOURS.find(([pattern]) => pattern.test(line))?.[1];
    return colour ? `\x1b[${colour}m${line}\x1b[0m` : line;
  });
}
