// Measures sandmux beside its peers, and prints the table of docs/performance.md. Arguments pick measures by name.
// It exits with 1 when a target is missed.
import { cpus } from 'node:os';
import { MEASURES } from './bench/measures.ts';
import { formatRow, HEADER, meetsTarget, type Row } from './bench/row.ts';
import { isolate } from './test-runner/isolate.ts';

const TIME_LIMIT_MS = 15 * 60 * 1000;
const known = Object.keys(MEASURES);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = wanted.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no measure named "${unknown}". The measures are: ${known.join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n\n${HEADER}`);
for (const name of wanted) {
  const { ok, output } = await isolate('scripts/bench/main.ts', TIME_LIMIT_MS, { args: [name], asRoot: true });
  if (ok) {
    for (const row of JSON.parse(output.split('\n').at(-1) ?? '') as Row[]) {
      console.log(formatRow(row));
      if (!meetsTarget(row)) process.exitCode = 1;
    }
  } else {
    console.error(`${name} could not be measured:\n${output}`);
    process.exitCode = 1;
  }
}
