#!/bin/sh
# Installs GitLab's glab, which Debian 12 lacks, from conda-forge.
set -eu
prefix=/var/cache/sandmux-tests/forges

[ ! -x "$prefix/bin/glab" ] || exit 0
if [ "$(id -u)" != 0 ] || ! command -v micromamba >/dev/null; then
  echo "The test of merge requests needs root and micromamba, so it will be skipped." >&2
  exit 0
fi
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge glab >&2
