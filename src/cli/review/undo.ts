import { SandmuxError } from '../../base/errors.ts';
import type { RestoredFile } from '../../git/restore.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { applyUndo, planUndo, summariseCheckpoints } from '../../sessions/review/undo.ts';
import { report, type JsonOption } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import { formatTable } from '../table.ts';

interface Options extends JsonOption {
  to?: number;
  list?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export async function undo(name: string, options: Options): Promise<void> {
  const session = findSession(process.env, name);
  if (options.list) return list(session, options);
  const planned = await planUndo(session, process.env, options.to);
  const { files, target, caution } = planned;
  const undone = files.length > 0 && !options.dryRun;
  if (undone && caution && !options.yes) await ask(caution, files);
  if (undone) await applyUndo(session, process.env, planned);
  const closing = undone
    ? `The files are as at checkpoint ${target.number}. \`sandmux undo ${session.name}\` takes this back.`
    : `${files.length > 0 ? 'This would return the files to' : 'The files are already as at'} checkpoint ${target.number}.`;
  const result = { session: session.name, checkpoint: target.number, undone, files };
  return report(options, result, () => [...linesOf(files), closing].join('\n'));
}

async function ask(caution: string, files: RestoredFile[]): Promise<void> {
  const prompter = terminalPrompter();
  if (!prompter)
    throw new SandmuxError(caution, [...linesOf(files), 'Nothing was undone. To go ahead, add --yes.'].join('\n'));
  if (await prompter.confirm('Undo this?', [...linesOf(files), `${caution}.`])) return;
  throw new SandmuxError('nothing was undone');
}

function linesOf(files: RestoredFile[]): string[] {
  return files.map(({ action, path }) => `${action.padEnd(7)}  ${path.replaceAll('\n', '\\n')}`);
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
