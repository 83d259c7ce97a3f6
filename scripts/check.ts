// The whole of `npm test`: the linter, the type checker, and every test but the system tests.
import { isSystemTest } from './test-runner/isolate.ts';
import { findTestFiles, npmScript, runJobs, testFiles } from './test-runner/runner.ts';

const files = findTestFiles([]).filter((file) => !isSystemTest(file));
await runJobs([npmScript('lint'), npmScript('typecheck'), ...testFiles(files.map((file) => ({ file })))]);
