// The fault suite at length: 500 kills, and 10,000 steps in a shared repository. SEED picks other moments and steps.
import { isolate } from './test-runner/isolate.ts';

const SUITES = [
  { file: 'fixtures/faults/kill.system.test.ts', rounds: 450, of: 'kills' },
  { file: 'fixtures/faults/kill-docker.system.test.ts', rounds: 50, of: 'kills' },
  { file: 'fixtures/faults/shared-repository/model.test.ts', rounds: 10_000, of: 'steps' },
];
const TIME_LIMIT_MS = 3 * 60 * 60 * 1000;

const results = await Promise.all(
  SUITES.map(async ({ file, rounds, of }) => {
    const { ok, output } = await isolate(file, TIME_LIMIT_MS, { env: { ROUNDS: String(rounds) } });
    const passed = ok && /Passed: +1$/m.test(output);
    console.log(passed ? `ok   ${file}: ${rounds} ${of}` : `FAIL ${file}\n${output}`);
    return passed;
  }),
);
const failed = results.filter((passed) => !passed).length;
console.log(`${results.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
