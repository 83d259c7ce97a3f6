import { SandmuxError } from '../../base/errors.ts';
import type { Session } from '../../records/session.ts';
import { findWork } from '../../sessions/review/moved.ts';
import {
  applyUndo,
  describeOverlaps,
  describeTarget,
  planUndo,
  summariseCheckpoints,
  type Undo,
} from '../../sessions/review/undo.ts';
import { report, type JsonOption } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import { formatTable } from '../table.ts';

interface Options extends JsonOption {
  to?: number;
  list?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  force?: boolean;
}

export async function undo(name: string, options: Options): Promise<void> {
  const session = await findWork(process.env, name);
  if (options.list) return list(session, options);
  const planned = await planUndo(session, process.env, options.to);
  const { files, target, caution, kept, overlaps } = planned;
  const undone = files.length > 0 && !options.dryRun;
  if (undone && !options.force) {
    // A shared checkout needs --yes every time, so that cannot also stand for giving up one's own lines.
    if (overlaps.length > 0) await ask(describeOverlaps(planned), planned, '--force', options);
    else if (caution && !options.yes) await ask(caution, planned, '--yes', options);
  }
  if (undone) await applyUndo(session, process.env, planned);
  const place = describeTarget(planned);
  const closing = undone
    ? `The files are as at ${place}. \`sandmux undo ${session.name}\` takes this back.`
    : `${files.length > 0 ? 'This would return the files to' : 'The files are already as at'} ${place}.`;
  const result = { session: session.name, checkpoint: target.number, undone, files, kept, overlaps };
  return report(options, result, () => [...linesOf(planned), closing].join('\n'));
}

async function ask(caution: string, planned: Undo, flag: string, { yes }: Options): Promise<void> {
  const prompter = yes ? undefined : terminalPrompter();
  const lines = linesOf(planned);
  if (!prompter)
    throw new SandmuxError(caution, [...lines, `Nothing was undone. To go ahead, add ${flag}.`].join('\n'));
  if (await prompter.confirm('Undo this?', [...lines, `${caution}.`])) return;
  throw new SandmuxError('nothing was undone');
}

function linesOf({ files, overlaps }: Undo): string[] {
  return files.map(({ action, path }) => {
    const remark = overlaps.includes(path) ? '  (with later changes)' : '';
    return `${action.padEnd(7)}  ${path.replaceAll('\n', '\\n')}${remark}`;
  });
}

async function list(session: Session, options: JsonOption): Promise<void> {
  const checkpoints = await summariseCheckpoints(session, process.env);
  const rows = checkpoints.map(({ number, kind, at, changes }) => [
    String(number),
    kind,
    new Date(at).toLocaleString('sv'),
    String(changes.files),
    `+${changes.added} -${changes.removed}`,
  ]);
  report(options, checkpoints, () => formatTable([['NUMBER', 'AFTER', 'TIME', 'FILES', 'LINES'], ...rows]));
}
