import { readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { isolate, isSystemTest } from './isolate.ts';

interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

export interface TestRun {
  file: string;
  asRoot?: boolean;
  onDebian13?: boolean;
}

const FILE_TIME_LIMIT_MS = 420_000;
const SYSTEM_FILE_TIME_LIMIT_MS = 1_500_000;

export function findTestFiles(paths: string[]): string[] {
  return (paths.length > 0 ? paths : ['src', 'scripts', 'fixtures']).flatMap(testFilesAt);
}

function testFilesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return path.endsWith('.test.ts') ? [path] : [];
  return readdirSync(path)
    .filter((name) => name !== 'node_modules')
    .flatMap((name) => testFilesAt(join(path, name)));
}

/** Runs each file in a process of its own, prints the closing line and sets the exit code. */
export async function runTestFiles(runs: TestRun[], earlierFailures = 0): Promise<void> {
  const total: Tally = { passed: 0, failed: earlierFailures, skipped: 0 };
  const queue = [...runs];
  const work = async (): Promise<void> => {
    for (let run = queue.shift(); run; run = queue.shift()) {
      const tally = await runTestFile(run);
      total.passed += tally.passed;
      total.failed += tally.failed;
      total.skipped += tally.skipped;
    }
  };
  // The tests wait a good part of the time, so one more file than there are cores keeps them all busy.
  await Promise.all(Array.from({ length: Number(process.env.JOBS) || availableParallelism() + 1 }, work));
  console.log(`${total.passed} passed, ${total.failed} failed${total.skipped ? `, ${total.skipped} skipped` : ''}`);
  process.exitCode = total.failed > 0 || total.passed === 0 ? 1 : 0;
}

async function runTestFile({ file, ...place }: TestRun): Promise<Tally> {
  const began = Date.now();
  const { output, ok } = await isolate(
    file,
    isSystemTest(file) ? SYSTEM_FILE_TIME_LIMIT_MS : FILE_TIME_LIMIT_MS,
    place,
  );
  const count = (label: string): number => Number(new RegExp(`^ {2}${label}: +(\\d+)$`, 'm').exec(output)?.[1] ?? 0);
  const tally = { passed: count('Passed'), failed: count('Total') - count('Passed'), skipped: count('Skipped') };
  if (process.env.CI) Object.assign(tally, { failed: tally.failed + tally.skipped, skipped: 0 });
  // uvu is content with a file that ran nothing, and a crash or a hang prints no counts.
  if (tally.failed === 0 && (!ok || tally.passed + tally.skipped === 0)) tally.failed = 1;
  const where = `${place.asRoot ? ' as root' : ''}${place.onDebian13 ? ' on Debian 13' : ''}`;
  const seconds = ((Date.now() - began) / 1000).toFixed(1);
  console.log(`${tally.failed ? 'FAIL' : 'ok  '} ${file}${where} (${tally.passed} passed, ${seconds} s)`);
  if (tally.failed || tally.skipped || process.env.VERBOSE) console.log(output);
  return tally;
}
