/** These start first, so that a run does not end with one long file and idle cores. The runner prints each file's time. */
export const SLOWEST = [
  'fixtures/current-linux/virtual-machine.system.test.ts',
  'src/sites/conformance/cluster.system.test.ts',
  'src/sessions/failed-turns.system.test.ts',
  'src/runtimes/pod/pod.system.test.ts',
  'src/sites/kubernetes/site.system.test.ts',
  'src/sessions/site-work/work.system.test.ts',
  'src/sites/conformance/ssh.system.test.ts',
  'src/supervisor/features/usage/agents.system.test.ts',
  'src/supervisor/features/broker/agents.system.test.ts',
  'src/sessions/agent-test/agents.system.test.ts',
  'src/tools/lived-in.system.test.ts',
  'src/supervisor/features/hibernation/agents.test.ts',
  'src/sessions/conversations.system.test.ts',
  'src/supervisor/features/mcp/agents.test.ts',
  'src/sessions/review/engines.system.test.ts',
  'src/sessions/review/git-tools.system.test.ts',
  'src/image/image.system.test.ts',
  'scripts/install.online.system.test.ts',
  'src/runtimes/conformance/rootless-podman.system.test.ts',
  'src/runtimes/conformance/podman.system.test.ts',
  'src/runtimes/conformance/docker.system.test.ts',
  'src/runtimes/container/agents.system.test.ts',
  'src/runtimes/container/engines.system.test.ts',
  'src/sessions/profile-test/agents.system.test.ts',
  'src/supervisor/features/hibernation/waking.test.ts',
  'src/sessions/prompts.test.ts',
  'src/sessions/review/merge.test.ts',
  'src/runtimes/conformance/bwrap-ordinary.test.ts',
  'src/supervisor/features/watchdog/watchdog.test.ts',
  'src/supervisor/features/broker/secrets.test.ts',
];

/**
 * Nothing runs beside these. Linux shares the cores among sessions, so twenty agents leave a test in another file a tenth
 * of a core, and OpenCode then needs three minutes to start.
 */
export const ALONE = ['src/supervisor/features/broker/sign-ins.system.test.ts'];
