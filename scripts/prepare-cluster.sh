#!/bin/sh
# Installs the programs of the test cluster from conda-forge. Its containerd is Debian's.
set -eu
PACKAGES='kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3 etcd cni-plugins'
prefix=/var/cache/sandmux-tests/kubernetes
[ "$(cat "$prefix/packages" 2>/dev/null)" != "$PACKAGES" ] || exit 0
if [ "$(id -u)" != 0 ] || ! command -v micromamba >/dev/null; then
  echo "The tests on Kubernetes need root and micromamba, so they will fail." >&2
  exit 0
fi
rm -rf "$prefix"
# shellcheck disable=SC2086
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge $PACKAGES >&2
echo "$PACKAGES" >"$prefix/packages"
