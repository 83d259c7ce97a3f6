// Runs the test files under the given paths against the present build. ONLY=text picks tests by name.
import { findTestFiles, runTestFiles } from './test-runner/runner.ts';

await runTestFiles(findTestFiles(process.argv.slice(2)));
