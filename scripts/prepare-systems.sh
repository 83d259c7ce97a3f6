#!/bin/sh
# Installs and builds all that the system tests need, unless /var/cache/sandmux-tests already holds it.
set -eu
cd "$(dirname "$0")/.."
if [ "$(id -u)" != 0 ]; then
  echo 'The system tests start container engines and a virtual machine, so they need root. `npm test` does not.' >&2
  exit 1
fi
sh scripts/setup.sh --systems

# These do not depend on each other, and each spends much of its time on downloads or on one core.
pids=
start() {
  { "$@" || { echo "sandmux: this failed: $*" >&2 && exit 1; }; } &
  pids="$pids $!"
}
start npx tsx scripts/prepare-engines.ts
start npx tsx scripts/prepare-current-linux.ts
# These fill micromamba's one cache of downloads, so they take turns.
start sh -ec 'for name in newest toolchains forges cluster; do sh scripts/prepare-$name.sh; done'
status=0
for pid in $pids; do wait "$pid" || status=1; done
exit $status
