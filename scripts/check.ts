// The whole of `npm test`: the linter, the type checker, then every test file.
import { execa } from 'execa';
import { findTestFiles, runTestFiles } from './test-runner/runner.ts';

const checks = await Promise.all(
  ['lint', 'typecheck'].map(async (script) => {
    const { failed, all } = await execa('npm', ['run', '--silent', script], { all: true, reject: false });
    console.log(failed ? `FAIL ${script}\n${all}` : `ok   ${script}`);
    return failed;
  }),
);
await runTestFiles(findTestFiles([]), checks.filter(Boolean).length);
