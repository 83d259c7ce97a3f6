import type { Entry } from '../entry.ts';
import type { Pattern } from '../pattern.ts';
import type { Quirks } from '../quirks.ts';
import { DEFAULT_STATUS_ROWS, type InputBox, showsDialog, type StatusRules, type View } from '../status-rules.ts';
import type { Patterns } from './patterns.ts';

/** What stands in an empty input row besides its mark: a frame, or a drawn cursor. */
const DECORATION = /[\s\u2500-\u259f]/g;

/**
 * A built-in agent's quirks say where on the screen each of its patterns counts. A pattern from a settings file is read
 * in the plain way, since it is there because the screen has changed.
 */
export function statusOf(entry: Entry, patterns: Patterns, quirks: Quirks): StatusRules {
  const plain = plainRules(entry, patterns);
  const special = quirks.status?.(patterns) ?? {};
  return {
    ...plain,
    ...special,
    ...(patterns.isOwn('working_pattern') && { working: plain.working }),
    ...(patterns.isOwn('input_pattern') && { inputBox: plain.inputBox }),
    ...(patterns.isOwn('failed_pattern') && { failure: plain.failure, undecided: undefined }),
    asking: (view) => plain.asking(view) || (special.asking?.(view) ?? false),
    askingAtWork: (view) => [plain, special].some((rules) => rules.askingAtWork?.(view)),
  };
}

function plainRules({ status_rows = DEFAULT_STATUS_ROWS }: Entry, patterns: Patterns): StatusRules {
  const [working, waiting] = [patterns.get('working_pattern'), patterns.get('waiting_pattern')];
  const [input, failed] = [patterns.get('input_pattern'), patterns.get('failed_pattern')];
  const waitingTitle = patterns.get('waiting_title_pattern');
  const footTop = ({ rows }: View): number => rows.flatMap((row, y) => (row.trim() ? y : [])).at(-status_rows) ?? 0;
  const foot = (view: View): string => joined(view.rows.slice(footTop(view)));

  /** The row of the input box, unless a dialog lies below it. Above a dialog, the mark is that of an earlier prompt. */
  const boxRow = (view: View): number => {
    const y = view.rows.findLastIndex((row) => input.test(row));
    const isCovered = waitingTitle.test(view.title) || waiting.test(joined(view.rows.slice(y)));
    return y < footTop(view) || isCovered ? -1 : y;
  };
  const inputBox = (view: View): InputBox | undefined => {
    const y = boxRow(view);
    const mark = y >= 0 && input.exec(view.rows[y] ?? '');
    if (!mark) return undefined;
    const rest = view.brightRow(y).slice(mark.index + mark[0].length);
    return rest.replace(DECORATION, '') ? 'filled' : 'empty';
  };
  const asks = (view: View): boolean => waitingTitle.test(view.title) || waiting.test(foot(view));
  // The usual marks of a dialog also occur beside an input box, so they count only where the box is known to be away.
  const goesByMarks = patterns.has('input_pattern') && !patterns.has('waiting_pattern');

  const failure = (view: View): string | undefined => {
    const sent = patterns.get(patterns.has('sent_pattern') ? 'sent_pattern' : 'input_pattern');
    const box = boxRow(view);
    const start = view.rows.findLastIndex((row, y) => y !== box && sent.test(row));
    return messageOf(failed, start < 0 ? foot(view) : joined(view.rows.slice(start + 1)));
  };

  return {
    ...(patterns.has('working_title_pattern') && { workingTitle: patterns.get('working_title_pattern') }),
    ...(patterns.has('working_pattern') && { working: (view: View) => working.test(foot(view)) }),
    ...(patterns.has('input_pattern') && { inputBox }),
    ...(patterns.has('failed_pattern') && { failure }),
    asking: (view) => asks(view) || (goesByMarks && showsDialog(view)),
    askingAtWork: (view) => asks(view) && boxRow(view) < 0,
  };
}

function joined(rows: string[]): string {
  return rows
    .map((row) => row.trimEnd())
    .join('\n')
    .trimEnd();
}

/** The pattern's first group, or else the rest of the row from where it matches. */
function messageOf(pattern: Pattern, text: string): string | undefined {
  const match = pattern.exec(text);
  return match ? (match[1] ?? text.slice(match.index).split('\n')[0] ?? '').replace(/\s+/g, ' ').trim() : undefined;
}
