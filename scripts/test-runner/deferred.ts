/**
 * These need no engine, but do not fit in the eight minutes of `npm test`. So `npm run test:systems` runs them, as an
 * ordinary user. Each covers corner cases of something whose main path `npm test` does try.
 */
export const DEFERRED = [
  'fixtures/faults/machine.test.ts',
  'src/cli/prompts/inbox.test.ts',
  'src/credentials/login.test.ts',
  'src/dashboard/review/review.test.ts',
  'src/git/checkpoints/growth.test.ts',
  'src/home/first-start.test.ts',
  'src/home/ram.test.ts',
  'src/sessions/frozen.test.ts',
  'src/sessions/many-prompts.test.ts',
  'src/sessions/resume-gemini.test.ts',
  'src/sessions/resume-opencode.test.ts',
  'src/sessions/review/crash.test.ts',
  'src/sessions/review/hooks.test.ts',
  'src/sessions/review/kept-setup.test.ts',
  'src/sessions/review/lifecycle.test.ts',
  'src/sessions/review/moved.test.ts',
  'src/sessions/review/safety.test.ts',
  'src/sessions/review/under-way.test.ts',
  'src/sessions/tasks/queue.test.ts',
  'src/sessions/tasks/until-check.test.ts',
  'src/supervisor/features/hibernation/agents.test.ts',
  'src/supervisor/features/hibernation/losses.test.ts',
  'src/supervisor/features/hibernation/waking.test.ts',
  'src/supervisor/features/interaction/provider-wait.test.ts',
  'src/supervisor/features/mcp/agents.test.ts',
  'src/supervisor/features/mcp/servers.test.ts',
];
