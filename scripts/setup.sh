#!/bin/sh
# Gets a fresh machine ready: system packages, npm packages and the build. With --tests, --systems or --bench, also
# what those need. It is a shell script because it runs before any npm package is there.
set -eu
cd "$(dirname "$0")/.."
. scripts/system-packages.sh

# install_npm_packages FOLDER NPM-COMMAND...
# Installs a folder's packages unless its lockfile is the one that was installed last.
install_npm_packages() {
  folder=$1
  shift
  stamp="$folder/node_modules/.installed-lock"
  cmp -s "$folder/package-lock.json" "$stamp" && return
  echo "sandmux: installing the npm packages of $folder/package.json" >&2
  (cd "$folder" && npm "$@" --include=dev --no-audit --no-fund --loglevel=error >&2)
  cp "$folder/package-lock.json" "$stamp"
}

need tmux tmux
if [ "$(uname)" = Linux ]; then
  need bwrap bubblewrap
  need nsenter util-linux
fi
if [ $# != 0 ]; then . scripts/test-packages.sh; fi
install_missing

install_npm_packages . ci
# `npm ci` refuses a lockfile that lacks an agent's builds for other systems, and not every mirror has those.
# Without these variables, installing lefthook would add its hook and its settings to this repository.
if [ $# != 0 ]; then (export CI=true LEFTHOOK=0 && install_npm_packages fixtures/programs install --no-save); fi
if [ "${1:-}" = --bench ]; then install_npm_packages fixtures/managers ci --ignore-scripts; fi
npm run --silent build
