/** These start first, so that a run does not end with one long file and idle cores. The runner prints each file's time. */
export const SLOWEST = [
  'fixtures/current-linux/virtual-machine.system.test.ts',
  'src/sessions/failed-turns.system.test.ts',
  'scripts/install.online.system.test.ts',
  'src/runtimes/conformance/rootless-podman.system.test.ts',
  'src/runtimes/conformance/podman.system.test.ts',
  'src/runtimes/conformance/docker.system.test.ts',
  'src/runtimes/container/agents.system.test.ts',
  'src/runtimes/container/engines.system.test.ts',
  'src/sessions/profile-test/agents.system.test.ts',
  'src/home/first-start.test.ts',
  'src/sessions/failed-turns.test.ts',
  'src/runtimes/conformance/bwrap-ordinary.test.ts',
  'src/sessions/prompts.test.ts',
  'src/sessions/resume-opencode.test.ts',
  'src/sessions/resume-gemini.test.ts',
  'src/supervisor/features/watchdog/watchdog.test.ts',
];
