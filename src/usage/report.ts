import type { UsageLog } from './log.ts';
import { type Spent, sumOf } from './spent.ts';
import { totalTokens } from './tokens.ts';

/** The same use, added up in three ways. Each list has the highest cost first. */
export interface UsageReport {
  total: Spent;
  sessions: { id: string; name: string | null; project: string; spent: Spent; models: ByModel[] }[];
  projects: { project: string; spent: Spent }[];
  models: ByModel[];
}

interface ByModel {
  model: string;
  spent: Spent;
}

/** `since` is by `Date.now()`. */
export function usageReport(logs: UsageLog[], since = 0): UsageReport {
  const recent = logs
    .map((log) => ({ ...log, rows: log.rows.filter(({ at }) => Date.parse(at) >= since) }))
    .filter(({ rows }) => rows.length > 0);
  const sessions = recent.map(({ id, name = null, project, rows }) => ({
    ...{ id, name, project },
    spent: sumOf(rows),
    models: byModel(rows),
  }));
  const projects = grouped(sessions, ({ project }) => project).map(([project, members]) => ({
    project,
    spent: sumOf(members.map(({ spent }) => spent)),
  }));
  return {
    total: sumOf(sessions.map(({ spent }) => spent)),
    sessions: costliestFirst(sessions),
    projects: costliestFirst(projects),
    models: byModel(recent.flatMap(({ rows }) => rows)),
  };
}

function byModel(rows: UsageLog['rows']): ByModel[] {
  return costliestFirst(grouped(rows, ({ model }) => model).map(([model, own]) => ({ model, spent: sumOf(own) })));
}

function grouped<T>(items: T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return [...groups];
}

function costliestFirst<T extends { spent: Spent }>(items: T[]): T[] {
  return items.toSorted((a, b) => b.spent.costUsd - a.spent.costUsd || totalTokens(b.spent) - totalTokens(a.spent));
}
