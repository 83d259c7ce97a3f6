#!/bin/sh
# Installs the newest tmux and the current Node LTS from conda-forge, for the test that runs the main job on them.
set -eu
NODE_LTS=26
prefix=/var/cache/sandmux-tests/newest

case $("$prefix/bin/node" --version 2>/dev/null) in "v$NODE_LTS."*) exit 0 ;; esac
if [ "$(id -u)" != 0 ] || ! command -v micromamba >/dev/null; then
  echo "The test on the newest tmux and Node needs root and micromamba, so it will be skipped." >&2
  exit 0
fi
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge tmux "nodejs=$NODE_LTS" >&2
