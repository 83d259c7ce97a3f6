import { dirname, join, relative } from 'node:path';
import { contains } from '../../base/paths.ts';
import type { PodMount } from './layout.ts';
import { CLAIM_DIR, GUEST_LINK, ORDERS, RAM_DIR, RAM_HOME_DIR, SHOWN_DIR } from './paths.ts';

// These run before sandmux itself is on the claim. bash is the first process where there are orphans to reap.

/** Runs its arguments, passes SIGTERM on, and holds the pipe of orders open for as long as they run. */
export const SUPERVISOR_INIT = `mkdir -p ${dirname(join(SHOWN_DIR, ORDERS))}
mkfifo ${SHOWN_DIR}/${ORDERS} 2>/dev/null
exec 9<>${SHOWN_DIR}/${ORDERS}
"$@" 9>&- &
child=$!
trap 'kill $child' TERM
while wait $child; status=$?; kill -0 $child 2>/dev/null; do :; done
exit $status`;

/**
 * Each order ends every other process of the container, and `start` then starts a guest.
 * The container ends with the supervisor's and not at SIGTERM, so that an eviction does not look like the agent's exit.
 */
export const AGENT_INIT = `trap 'exit 1' TERM
until [ -p /run/${ORDERS} ]; do sleep 0.05; done
exec </run/${ORDERS}
trap - TERM
while read -r order; do
  kill -9 -1 2>/dev/null
  if [ "$order" = start ]; then node --v8-pool-size=1 /run/${GUEST_LINK} </dev/null & fi
done
exit 1`;

/** Sets the rules in `$0`. It then stays, because a pod with a container that has ended never counts as ready. */
export const FIREWALL_INIT = `trap 'exit 1' TERM
/usr/sbin/nft "$0"
sleep infinity & wait`;

/**
 * Makes each argument: a folder if it ends in a slash, else a file. What the agent left in the way is mended first. The
 * agent's container waits for this, so one call makes all the folders.
 */
const MAKE_PATHS = `set -e
umask 077
folders=()
for path; do
  if [ -L "\${path%/}" ]; then rm "\${path%/}"; fi
  [[ $path = */ ]] || continue
  if [ -d "$path" ]; then [ -w "$path" ] && [ -x "$path" ] || chmod u+rwx "$path"
  elif [ -e "\${path%/}" ]; then rm "\${path%/}"; fi
  folders+=("$path")
done
mkdir -p "\${folders[@]}"
for path; do [ -e "$path" ] || : >"$path"; done`;

/** The command that makes the mounts' sources and mount points. Those that the cluster made would be root's. */
export function makePathsCommand(mounts: PodMount[], folders: string[]): string[] {
  return [
    '/bin/bash',
    '-c',
    MAKE_PATHS,
    'bash',
    ...new Set([...folders.flatMap(foldersDownTo), ...fixedPaths(mounts)]),
  ];
}

/** The sources and mount points, with the folders above them first. A folder's path ends in a slash. */
export function fixedPaths(mounts: PodMount[]): string[] {
  return mounts.flatMap((mount) =>
    [mount.source, mountPoint(mount, mounts) ?? []]
      .flat()
      .flatMap((path) => (mount.isFile ? [...foldersDownTo(dirname(path)), path] : foldersDownTo(path))),
  );
}

/** Where a mount that lies in another has its mount point, in the supervisor's container. */
function mountPoint({ target }: PodMount, mounts: PodMount[]): string | undefined {
  const outer = mounts
    .filter((other) => other.target !== target && contains(other.target, target))
    .sort((a, b) => b.target.length - a.target.length)[0];
  return outer && join(outer.source, relative(outer.target, target));
}

function foldersDownTo(path: string): string[] {
  return [CLAIM_DIR, RAM_DIR, RAM_HOME_DIR].includes(path) ? [] : [...foldersDownTo(dirname(path)), `${path}/`];
}
