#!/bin/sh
# Installs toolchains from conda-forge, which a test lays out in a home as version managers do.
set -eu
PACKAGES='go-nocgo rust uv mise maven gradle openjdk=21'
prefix=/var/cache/sandmux-tests/toolchains
[ "$(cat "$prefix/packages" 2>/dev/null)" != "$PACKAGES" ] || exit 0
if [ "$(id -u)" != 0 ] || ! command -v micromamba >/dev/null; then
  echo "The test of a lived-in home needs root and micromamba, so it will be skipped." >&2
  exit 0
fi
rm -rf "$prefix"
# shellcheck disable=SC2086
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge $PACKAGES >&2
echo "$PACKAGES" >"$prefix/packages"
