import { UsageError } from '../../base/errors.ts';
import { shortenHome } from '../../base/paths.ts';
import { readDuration } from '../../config/units.ts';
import { listSessions } from '../../records/list.ts';
import { readLogs } from '../../usage/log.ts';
import { type UsageReport, usageReport } from '../../usage/report.ts';
import { costText, isUnknown, shortCount, type Spent, sumOf, usageJson } from '../../usage/spent.ts';
import { TOKEN_KINDS } from '../../usage/tokens.ts';
import { note, report, warn } from '../output.ts';
import { formatTable } from '../table.ts';
import type { UsageOptions } from './options.ts';

type Entry = [label: string, spent: Spent];

const COLUMNS = ['INPUT', 'OUTPUT', 'CACHE READ', 'CACHE WRITE', 'COST'];

export function showUsage(options: UsageOptions): void {
  const since = options.since === undefined ? undefined : parseSince(options.since);
  const names = new Map(listSessions(process.env).sessions.map(({ id, name }) => [id, name]));
  const logs = readLogs(process.env, (file, fault) =>
    warn(`${file} ${fault === 'newer' ? 'was written by a newer sandmux' : 'is damaged'}, and is left out`),
  ).map((log) => ({ ...log, name: names.get(log.id) ?? log.name }));
  const usage = usageReport(logs, since?.getTime());
  if (!options.json && usage.sessions.length === 0) {
    return note(`no tokens have been counted${since ? ' in that time' : ' yet'}.`);
  }
  report(options, { since: since?.toISOString() ?? null, ...toJson(usage) }, () => describe(usage, names));
}

function parseSince(text: string): Date {
  const seconds = /[a-z]/i.test(text) ? readDuration(text) : undefined;
  if (seconds !== undefined) return new Date(Date.now() - seconds * 1000);
  // Without a time, JavaScript would take the date as UTC's. It also takes the 31st of any month.
  const day = /^\d{4}-\d\d-(\d\d)$/.exec(text)?.[1];
  const date = new Date(`${text}T00:00`);
  if (date.getDate() === Number(day)) return date;
  throw new UsageError(
    `--since is ${JSON.stringify(text)}`,
    'Give a time such as 12h or 7d, or a date such as 2026-01-31.',
  );
}

function toJson({ total, sessions, projects, models }: UsageReport): object {
  const plain = ({ spent, ...rest }: { spent: Spent }): object => ({ ...rest, usage: usageJson(spent) });
  return {
    total: usageJson(total),
    sessions: sessions.map((session) => ({ ...plain(session), models: session.models.map(plain) })),
    projects: projects.map(plain),
    models: models.map(plain),
  };
}

function describe({ total, sessions, projects, models }: UsageReport, present: Map<string, string>): string {
  const runs = sessions.filter(({ name }) => name === null).map(({ spent }) => spent);
  const named = sessions.flatMap(({ id, name, spent }): Entry[] =>
    name === null ? [] : [[present.has(id) ? name : `${name} (removed)`, spent]],
  );
  if (runs.length > 0) named.push([`(${runs.length} ${runs.length === 1 ? 'run' : 'runs'})`, sumOf(runs)]);
  const sections: Record<string, Entry[]> = {
    SESSION: named,
    PROJECT: projects.map(({ project, spent }) => [shortenHome(project, process.env), spent]),
    MODEL: models.map(({ model, spent }) => [model, spent]),
  };
  const rows = Object.entries(sections).flatMap(([title, entries]) => [[title, ...COLUMNS], ...entries.map(row), []]);
  return [
    formatTable([...rows, row(['total', total])]),
    ...(total.equivalent ? ["~ includes a subscription's use, at what it would cost with an API key"] : []),
    ...(total.unpriced || total.incomplete ? ['+ leaves out use whose price or tokens are unknown'] : []),
  ].join('\n');
}

function row([label, spent]: Entry): string[] {
  return [label, ...TOKEN_KINDS.map((kind) => (isUnknown(spent) ? '?' : shortCount(spent[kind]))), costText(spent)];
}
