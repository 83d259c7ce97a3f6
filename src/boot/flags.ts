/** A supervisor keeps little alive, so a small young generation and one worker thread save memory. */
export const SUPERVISOR_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1'];
