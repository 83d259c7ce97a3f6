// The fault suite at length: 500 kills. SEED picks other moments.
import { isolate } from './test-runner/isolate.ts';

const SUITES = { 'fixtures/faults/kill.system.test.ts': 450, 'fixtures/faults/kill-docker.system.test.ts': 50 };
const TIME_LIMIT_MS = 3 * 60 * 60 * 1000;

const results = await Promise.all(
  Object.entries(SUITES).map(async ([file, rounds]) => {
    const { ok, output } = await isolate(file, TIME_LIMIT_MS, { env: { ROUNDS: String(rounds) } });
    const passed = ok && /Passed: +1/.test(output);
    console.log(passed ? `ok   ${file}: ${rounds} kills` : `FAIL ${file}\n${output}`);
    return passed;
  }),
);
const failed = results.filter((passed) => !passed).length;
console.log(`${results.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
