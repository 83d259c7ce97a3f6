import { formatDuration } from '../../config/units.ts';
import { toJson } from '../../records/list.ts';
import { type Attempt, compareGroup } from '../../sessions/tasks/compare.ts';
import { costText } from '../../usage/spent.ts';
import { type JsonOption, report } from '../output.ts';
import { formatTable } from '../table.ts';

const HEADER = ['NAME', 'AGENT', 'STATUS', 'CHECK', 'LINES', 'TIME', 'COST'];
const ANSWER_LINES = 6;

export async function compare(group: string, options: JsonOption): Promise<void> {
  const attempts = await compareGroup(process.env, group);
  const json = attempts.map(({ session, ...figures }) => ({ ...toJson(session), ...figures }));
  report(options, json, () => [formatTable([HEADER, ...attempts.map(row)]), ...attempts.flatMap(excerpt)].join('\n\n'));
}

function row({ session: { name, program, state }, added, removed, seconds }: Attempt): string[] {
  return [
    ...[name, program, state.queued ? 'queued' : state.status, state.check ?? '-', `+${added} -${removed}`],
    seconds > 0 ? formatDuration(seconds) : '-',
    state.spent ? costText(state.spent) : '-',
  ];
}

function excerpt({ session: { name }, answer }: Attempt): string[] {
  if (!answer) return [];
  const lines = answer.split('\n').filter((line) => line.trim());
  const more = lines.length > ANSWER_LINES ? [`… \`sandmux answer ${name}\` prints the rest`] : [];
  return [[`${name}:`, ...lines.slice(0, ANSWER_LINES), ...more].join('\n  ')];
}
