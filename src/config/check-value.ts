import type { core } from 'zod/mini';
import { BOUNDS } from './bounds.ts';
import { isTable } from './source.ts';
import { suggest } from './suggest.ts';
import type { ValueType } from './value-types.ts';

/** What is wrong with a value. `problem` follows the key's name, and `index` is the list entry at fault. */
interface Fault {
  problem: string;
  cure: string;
  index?: number;
}

export function checkValue(type: ValueType, value: unknown): { value: unknown } | Fault {
  if (Array.isArray(value) && value.length > BOUNDS.listLength) {
    return { problem: `has ${value.length} entries`, cure: `A list takes at most ${BOUNDS.listLength}.` };
  }
  const result = type.schema.safeParse(value);
  if (result.success) return { value: result.data };
  const [issue] = result.error.issues;
  const index = issue?.path[0];
  if (type.item && Array.isArray(value) && typeof index === 'number') {
    return {
      problem: `has ${brief(value[index])}`,
      cure: cureFor(type.item, value[index], issue, 'Each entry is'),
      index,
    };
  }
  return { problem: `is ${brief(value)}`, cure: cureFor(type, value, issue, 'It takes') };
}

export function brief(value: unknown): string {
  if (Array.isArray(value)) return value.length > 0 ? 'a list' : 'an empty list';
  if (isTable(value)) return 'a table';
  if (value instanceof Date) return 'a date';
  if (typeof value !== 'string') return String(value);
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

function cureFor(type: ValueType, value: unknown, issue: core.$ZodIssue | undefined, lead: string): string {
  if (issue?.code === 'custom') return issue.message;
  if (type.choices && typeof value === 'string') return suggest(value, type.choices);
  if (type.item?.schema.safeParse(value).success) return `It takes a list. Write [${brief(value)}].`;
  return `${lead} ${type.takes}.`;
}
