/** These start first, so that a run does not end with one long file and idle cores. The runner prints each file's time. */
export const SLOWEST = ['fixtures/current-linux/virtual-machine.system.test.ts'];
