// Records the real agent CLIs against the mock model server, into fixtures/recordings. Arguments pick recordings by name.
import { isolate } from './test-runner/isolate.ts';

const { ok } = await isolate('fixtures/recorder/main.ts', 1_800_000, { args: process.argv.slice(2), live: true });
process.exitCode = ok ? 0 : 1;
