// Runs the test files under the given paths against the present build. ONLY=text picks tests by name, and with
// AS_ROOT=1 root stays root for every file.
import { findTestFiles, runTestFiles } from './test-runner/runner.ts';

const asRoot = process.env.AS_ROOT ? true : undefined;
await runTestFiles(findTestFiles(process.argv.slice(2)).map((file) => ({ file, asRoot })));
