/**
 * A supervisor keeps little alive, so a small young generation and one worker thread save memory. Left alone, V8 lets
 * the heap of a busy process grow to four times what is alive before it collects.
 */
export const SUPERVISOR_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1', '--heap-growing-percent=30'];
