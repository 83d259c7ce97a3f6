interface Numbered {
  number: number;
  kind: string;
}

/** Among the last `within` checkpoints, those whose number is a multiple of `every` stay. */
const KEPT = [
  { within: 50, every: 1 },
  { within: 500, every: 10 },
  { within: Infinity, every: 100 },
];

/** The first always stays, since a diff starts there, and so do the two ends of the step that an undo would take back. */
export function thin<T extends Numbered>(checkpoints: T[]): T[] {
  const newest = checkpoints.at(-1)?.number ?? 0;
  const step = checkpoints.findLastIndex(endsStep);
  return checkpoints.filter(
    ({ number }, at) =>
      [0, step - 1, step].includes(at) ||
      KEPT.some(({ within, every }) => newest - number < within && number % every === 0),
  );
}

export function endsStep({ kind }: Numbered): boolean {
  return kind !== 'start' && kind !== 'edits';
}
