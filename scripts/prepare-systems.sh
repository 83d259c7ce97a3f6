#!/bin/sh
# Installs and builds all that the system tests need, unless /var/cache/sandmux-tests already holds it.
set -eu
cd "$(dirname "$0")/.."
if [ "$(id -u)" != 0 ]; then
  echo 'The system tests start container engines and a virtual machine, so they need root. `npm test` does not.' >&2
  exit 1
fi
sh scripts/setup.sh --systems
npx tsx scripts/prepare-engines.ts
npx tsx scripts/prepare-current-linux.ts
sh scripts/prepare-newest.sh
sh scripts/prepare-toolchains.sh
