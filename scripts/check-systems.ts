// The tests of `npm run test:systems`, once all that they need is installed.
import { DEFERRED } from './test-runner/deferred.ts';
import { isSystemTest } from './test-runner/isolate.ts';
import { findTestFiles, runJobs, testFiles } from './test-runner/runner.ts';

/** These also run as an ordinary user. They cover what bubblewrap and the limits do differently for root. */
const ALSO_AS_ROOT = [
  'src/home/home.test.ts',
  'src/home/ram.test.ts',
  'src/pipeline/stages/repository.test.ts',
  'src/runtimes/bwrap/isolation.test.ts',
  'src/sessions/profile-test/built-in.test.ts',
  'src/supervisor/features/watchdog/measures.test.ts',
  'src/supervisor/features/watchdog/watchdog.test.ts',
];

/** These also run with Debian 13's bubblewrap, util-linux, tmux, git and Podman. */
const ALSO_ON_DEBIAN_13 = [
  'src/main-job.test.ts',
  'src/runtimes/bwrap/filter.test.ts',
  'src/runtimes/conformance/bwrap-ordinary.test.ts',
  'src/runtimes/conformance/rootless-podman.system.test.ts',
];

const systemTests = findTestFiles([]).filter(isSystemTest);
await runJobs(
  testFiles([
    ...[...systemTests, ...DEFERRED].map((file) => ({ file })),
    ...ALSO_ON_DEBIAN_13.map((file) => ({ file, onDebian13: true })),
    ...ALSO_AS_ROOT.map((file) => ({ file, asRoot: true })),
  ]),
);
