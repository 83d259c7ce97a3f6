// Runs the test files under the given paths against the present build. ONLY=text picks tests by name. With AS_ROOT=1
// root stays root for every file, and DEBIAN_13=1 runs each among that system's programs.
import { findTestFiles, runJobs, testFiles } from './test-runner/runner.ts';

const { AS_ROOT, DEBIAN_13 } = process.env;
const place = { ...(AS_ROOT && { asRoot: true }), ...(DEBIAN_13 && { onDebian13: true }) };
await runJobs(testFiles(findTestFiles(process.argv.slice(2)).map((file) => ({ file, ...place }))));
