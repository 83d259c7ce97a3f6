/** A supervisor keeps little alive, so a small young generation saves memory and costs no speed. */
export const SUPERVISOR_FLAGS = ['--max-semi-space-size=2'];
