# The system packages that only the tests need, by their Debian names.

need git git
need curl curl
need ip iproute2
need ps procps
need openssl openssl
need python3 python3

[ "$1" != --tests ] || return 0
need ssh openssh-client
need sshd openssh-server
need socat socat
need rg ripgrep
need gh gh
need git-lfs git-lfs
need pre-commit pre-commit
need zsh zsh
need fish fish
need ruby ruby
need rbenv rbenv
need cc gcc
need strace strace
need gdb gdb
need qemu-system-x86_64 qemu-system-x86
need mke2fs e2fsprogs
need podman podman
need runc runc
need newuidmap uidmap
need catatonit catatonit
need dockerd docker.io
need ctr containerd
need mmdebstrap mmdebstrap
/usr/bin/python3 -m pip --version >/dev/null 2>&1 || missing="$missing python3-pip"
