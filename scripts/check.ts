// The whole of `npm test`: the linter, the type checker, then every test but the system tests.
import { execa } from 'execa';
import { isSystemTest } from './test-runner/isolate.ts';
import { findTestFiles, runTestFiles } from './test-runner/runner.ts';

const checks = await Promise.all(
  ['lint', 'typecheck'].map(async (script) => {
    const { failed, all } = await execa('npm', ['run', '--silent', script], { all: true, reject: false });
    console.log(failed ? `FAIL ${script}\n${all}` : `ok   ${script}`);
    return failed;
  }),
);
const files = findTestFiles([]).filter((file) => !isSystemTest(file));
await runTestFiles(
  files.map((file) => ({ file })),
  checks.filter(Boolean).length,
);
