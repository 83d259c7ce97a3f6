import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Mount } from '../../base/mounts.ts';
import { distFile } from '../../base/paths.ts';
import { GUEST_DIR } from '../../guest/container/protocol.ts';
import { IMAGE_USER } from '../../image/name.ts';
import type { SandboxSpec } from '../runtime.ts';
import type { User } from './engine.ts';
import { bindMounts } from './mounts.ts';

export const GUEST_PROGRAM = `${GUEST_DIR}/guest.cjs`;

/**
 * Writes what a container needs besides its image, and returns all its mounts. sandmux's own programs are copied,
 * because the package may lie where an engine's virtual machine cannot see it.
 */
export function stageFiles(spec: SandboxSpec, user: User): Mount[] {
  const dir = join(spec.runDir, 'container');
  const empty = { file: join(dir, 'empty-file'), dir: join(dir, 'empty') };
  mkdirSync(empty.dir, { recursive: true });
  chmodSync(dir, 0o755);
  const stage = (name: string, content: string | Buffer): string => {
    const file = join(dir, name);
    writeFileSync(file, content);
    chmodSync(file, 0o644);
    return file;
  };
  stage(basename(empty.file), '');
  stage(basename(GUEST_PROGRAM), readFileSync(distFile('guest/container.cjs')));
  const own = [
    { source: dir, target: GUEST_DIR },
    ...Object.entries(accounts(user)).map(([name, text]) => ({ source: stage(name, text), target: `/etc/${name}` })),
  ].map((mount) => ({ ...mount, writable: false }));
  const given = spec.mounts.map((mount) =>
    dirname(mount.source) === distFile('guest')
      ? { ...mount, source: stage(basename(mount.source), readFileSync(mount.source)) }
      : mount,
  );
  return bindMounts({ ...spec, mounts: [...own, ...given] }, empty);
}

/** ssh, git and Node fail for a user with no name, and no image knows the id that this host's user has. */
function accounts({ uid, gid }: User): { passwd: string; group: string } {
  const { name, home } = IMAGE_USER;
  return {
    passwd: `${name}:x:${uid}:${gid}::${home}:/bin/sh\nroot:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
    group: `${name}:x:${gid}:\nroot:x:0:\ntty:x:5:\nnogroup:x:65534:\n`,
  };
}
