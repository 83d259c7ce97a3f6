/** One comparison, with one target or none. The samples are in pairs: `ours[n]` and `peers[n]` were taken one after the other. */
export interface Row {
  measure: string;
  peer: string;
  unit: string;
  ours: number[];
  peers: number[];
  /** The target, for ours divided by the peer's. */
  atMost?: number;
  /** The target, for the peer's divided by ours. */
  timesLess?: number;
  /** The target, for ours minus the peer's. */
  atMostMore?: number;
  remark?: string;
  /** Set where a condition beside the ratio does not hold. */
  missed?: boolean;
}

export const HEADER = [
  '| measure | beside | sandmux | peer | ratio (lowest to highest) | target | met |',
  '| --- | --- | --- | --- | --- | --- | --- |',
].join('\n');

function targetOf({ atMost, atMostMore, timesLess, unit }: Row): string | undefined {
  if (timesLess !== undefined) return `at least ${timesLess}× faster`;
  if (atMostMore !== undefined) return `at most ${atMostMore} ${unit} more`;
  return atMost === undefined ? undefined : `at most ${atMost}×`;
}

export function meetsTarget(row: Row): boolean {
  const ratio = quantile(ratiosOf(row), 0.5);
  if (row.atMostMore !== undefined) return !row.missed && excess(row) <= row.atMostMore;
  return !row.missed && (row.timesLess ? ratio >= row.timesLess : ratio <= (row.atMost ?? Infinity));
}

function excess({ ours, peers }: Row): number {
  const differences = ours.map((value, index) => value - (peers[index] ?? NaN));
  return quantile(differences, 0.5);
}

function ratiosOf(row: Row): number[] {
  const { measure, ours, peers, timesLess } = row;
  const ratios = ours.map((value, index) => (value / (peers[index] ?? NaN)) ** (timesLess ? -1 : 1));
  // A side that measured nothing would otherwise meet any target.
  const isNothing = targetOf(row) !== undefined && !ratios.some((ratio) => ratio > 0);
  if (isNothing || !ratios.every((ratio) => Number.isFinite(ratio) && ratio >= 0))
    throw new Error(`${measure} has samples that are no measurement`);
  return ratios;
}

export function formatRow(row: Row): string {
  const { measure, peer, unit, ours, peers, timesLess, remark } = row;
  const target = targetOf(row);
  const ratios = ratiosOf(row);
  const ratio = quantile(ratios, 0.5);
  const cells = [
    measure,
    peer,
    `${short(quantile(ours, 0.5))} ${unit}${remark ? `; ${remark}` : ''}`,
    `${short(quantile(peers, 0.5))} ${unit}`,
    `${short(ratio)}× ${timesLess ? 'faster ' : ''}(${short(Math.min(...ratios))} to ${short(Math.max(...ratios))})`,
    ...(target ? [target, meetsTarget(row) ? 'yes' : '**no**'] : ['none', '']),
  ];
  return `| ${cells.join(' | ')} |`;
}

/** Between two samples it interpolates, so the median of an even number is the mean of the middle two. */
export function quantile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below = NaN, above = NaN] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

/** Takes the two sides by turns, changing which goes first, after one round that is not counted. */
export async function byTurns(
  rounds: number,
  sides: Record<'ours' | 'peers', () => Promise<number>>,
): Promise<Pick<Row, 'ours' | 'peers'>> {
  const samples = { ours: [] as number[], peers: [] as number[] };
  for (let round = 0; round <= rounds; round++) {
    for (const side of round % 2 ? (['ours', 'peers'] as const) : (['peers', 'ours'] as const)) {
      const sample = await sides[side]();
      if (round > 0) samples[side].push(sample);
    }
  }
  return samples;
}

export async function time(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

function short(value: number): string {
  return value >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(value >= 1 ? 3 : 2)));
}
