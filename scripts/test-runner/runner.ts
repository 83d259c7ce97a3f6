import { execa } from 'execa';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { isolate, isSystemTest } from './isolate.ts';
import { ALONE, SLOWEST } from './slowest.ts';

interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

type Job = (() => Promise<Tally>) & { alone?: boolean };

interface TestRun {
  file: string;
  asRoot?: boolean;
  onDebian13?: boolean;
}

const FILE_TIME_LIMIT_MS = 420_000;
const SYSTEM_FILE_TIME_LIMIT_MS = 1_500_000;

/** The test files at these paths, or all of them. */
export function findTestFiles(paths: string[]): string[] {
  const missing = paths.find((path) => !existsSync(path) || testFilesAt(path).length === 0);
  if (missing) {
    console.error(`There is no test file at ${missing}. A test file's name ends in .test.ts.`);
    process.exit(2);
  }
  return (paths.length > 0 ? paths : ['src', 'scripts', 'fixtures']).flatMap(testFilesAt);
}

function testFilesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return path.endsWith('.test.ts') ? [path] : [];
  return readdirSync(path)
    .filter((name) => name !== 'node_modules')
    .flatMap((name) => testFilesAt(join(path, name)));
}

/** Each file runs in a process of its own, and the slow ones start first. */
export function testFiles(runs: TestRun[]): Job[] {
  const rank = ({ file }: TestRun): number => (SLOWEST.includes(file) ? SLOWEST.indexOf(file) : SLOWEST.length);
  return runs
    .toSorted((a, b) => rank(a) - rank(b))
    .map((run) => Object.assign(() => runTestFile(run), { alone: ALONE.includes(run.file) }));
}

/** Runs a script of package.json, which counts as one test. */
export const npmScript =
  (script: string): Job =>
  async () => {
    const began = Date.now();
    const { failed, all } = await execa('npm', ['run', '--silent', script], { all: true, reject: false });
    console.log(failed ? `FAIL ${script}\n${all}` : `ok   ${script} (${secondsSince(began)} s)`);
    return { passed: Number(!failed), failed: Number(failed), skipped: 0 };
  };

/** Runs the jobs that need the machine alone, then several at a time, in order. It prints the tally and sets the exit code. */
export async function runJobs(jobs: Job[]): Promise<void> {
  const total: Tally = { passed: 0, failed: 0, skipped: 0 };
  const work = async (queue: Job[]): Promise<void> => {
    for (let job = queue.shift(); job; job = queue.shift()) {
      const tally = await job();
      total.passed += tally.passed;
      total.failed += tally.failed;
      total.skipped += tally.skipped;
    }
  };
  await work(jobs.filter(({ alone }) => alone));
  const others = jobs.filter(({ alone }) => !alone);
  // The tests wait a good part of the time, so one more file than there are cores keeps them all busy.
  await Promise.all(Array.from({ length: Number(process.env.JOBS) || availableParallelism() + 1 }, () => work(others)));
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
  console.log(`${tally.failed ? 'FAIL' : 'ok  '} ${file}${where} (${tally.passed} passed, ${secondsSince(began)} s)`);
  if (ok && count('Total') === 0 && process.env.ONLY) console.log(`No test's name contains "${process.env.ONLY}".`);
  if (tally.failed || tally.skipped || process.env.VERBOSE) console.log(output);
  return tally;
}

function secondsSince(began: number): string {
  return ((Date.now() - began) / 1000).toFixed(1);
}
