// The whole of `npm test`: the linter, the type checker, and the everyday tests.
import { DEFERRED } from './test-runner/deferred.ts';
import { isSystemTest } from './test-runner/isolate.ts';
import { findTestFiles, npmScript, runJobs, testFiles } from './test-runner/runner.ts';

const files = findTestFiles([]).filter((file) => !isSystemTest(file) && !DEFERRED.includes(file));
await runJobs([npmScript('lint'), npmScript('typecheck'), ...testFiles(files.map((file) => ({ file })))]);
