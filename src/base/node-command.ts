/**
 * The start of a window's command that runs one of sandmux's programs. The tmux server's own Node settings may be stale or
 * slow, and are not meant for sandmux. One arena keeps glibc from holding on to memory for each thread.
 */
export const NODE = [
  ...['/usr/bin/env', '-u', 'NODE_OPTIONS', '-u', 'NODE_EXTRA_CA_CERTS', 'MALLOC_ARENA_MAX=1'],
  process.execPath,
];
