#!/bin/sh
# Gets a fresh machine ready: system packages, npm packages and the build. With --tests, also what the tests need.
# It is a shell script because it runs before any npm package is there.
set -eu
cd "$(dirname "$0")/.."
. scripts/system-packages.sh

# Runs `npm ci` in a folder unless its lockfile is the one that was installed last.
install_npm_packages() {
  stamp="$1/node_modules/.installed-lock"
  cmp -s "$1/package-lock.json" "$stamp" && return
  echo "sandmux: installing the npm packages of $1" >&2
  (cd "$1" && npm ci --include=dev --no-audit --no-fund >&2)
  cp "$1/package-lock.json" "$stamp"
}

need tmux tmux
if [ "$(uname)" = Linux ]; then
  need bwrap bubblewrap
  need nsenter util-linux
fi
if [ "${1:-}" = --tests ]; then . scripts/test-packages.sh; fi
install_missing

install_npm_packages .
if [ "${1:-}" = --tests ]; then install_npm_packages fixtures/programs; fi
npm run --silent build
