// Builds the Debian 13 system of the system tests from this machine's own apt mirror, unless the cache holds it.
import { execa } from 'execa';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CURRENT_LINUX, DISK, ROOT } from '../fixtures/current-linux/paths.ts';
import { readIfExists } from '../src/base/files.ts';
import { packageRoot } from '../src/base/paths.ts';

const PACKAGES = [
  // The cloud kernel boots without an initrd, and tiny-initramfs keeps its package from making a large one.
  ...['linux-image-cloud-amd64', 'tiny-initramfs', 'systemd-sysv', 'udev', 'libpam-systemd', 'dbus-user-session'],
  ...['openssh-server', 'tmux', 'bubblewrap', 'git', 'podman', 'crun', 'catatonit', 'uidmap', 'passt'],
  ...['curl', 'iproute2', 'procps', 'openssl', 'python3-minimal', 'libstdc++6', 'busybox-static', 'rust-coreutils'],
];

const configure = join(packageRoot, 'fixtures/current-linux/configure.sh');
const stamp = join(CURRENT_LINUX, 'built');
const key = createHash('sha256').update(readFileSync(configure)).update(PACKAGES.join()).digest('hex');

if (readIfExists(stamp)?.toString() !== key) {
  console.error('Test machines: building Debian 13');
  rmSync(CURRENT_LINUX, { recursive: true, force: true });
  mkdirSync(CURRENT_LINUX, { recursive: true });
  const run = execa({ all: true, env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });
  const mirrors = await run('apt-get', ['indextargets', '--format', '$(REPO_URI)', 'Origin: Debian', 'Label: Debian']);
  await run('unshare', [
    ...['--mount', 'mmdebstrap', '--variant=apt', `--include=${PACKAGES.join()}`, '--dpkgopt=force-unsafe-io'],
    ...['doc', 'locale', 'man'].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
    `--customize-hook=upload '${configure}' /configure`,
    '--customize-hook=chroot "$1" sh /configure && rm "$1/configure"',
    `--customize-hook=install '${process.execPath}' "$1/usr/local/bin/node"`,
    ...['trixie', ROOT, ...mirrors.stdout.split('\n', 1).filter(Boolean)],
  ]);
  await run('mke2fs', ['-q', '-t', 'ext4', '-d', ROOT, DISK, '4G']);
  writeFileSync(stamp, key);
}
