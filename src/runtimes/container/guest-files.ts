import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { distFile } from '../../base/paths.ts';
import { GUEST_DIR } from '../../guest/container/protocol.ts';
import { IMAGE_USER } from '../../image/name.ts';
import type { Mount, SandboxSpec } from '../runtime.ts';
import type { User } from './engine.ts';
import { bindMounts } from './mounts.ts';

export const GUEST_PROGRAM = `${GUEST_DIR}/guest.cjs`;

/**
 * Writes what a container needs besides its image, and returns all its mounts. The guest is copied, because the
 * package may be upgraded during the session, or lie where an engine's virtual machine cannot see it.
 */
export function stageFiles(spec: SandboxSpec, user: User): Mount[] {
  const dir = join(spec.runDir, 'container');
  const empty = { file: join(dir, 'empty-file'), dir: join(dir, 'empty') };
  mkdirSync(empty.dir, { recursive: true });
  chmodSync(dir, 0o755);
  const files = { 'guest.cjs': readFileSync(distFile('guest/container.cjs')), 'empty-file': '', ...accounts(user) };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(dir, name), content);
    chmodSync(join(dir, name), 0o644);
  }
  const own = [
    { source: dir, target: GUEST_DIR, writable: false },
    { source: join(dir, 'passwd'), target: '/etc/passwd', writable: false },
    { source: join(dir, 'group'), target: '/etc/group', writable: false },
  ];
  return bindMounts({ ...spec, mounts: [...own, ...spec.mounts] }, empty);
}

/** ssh, git and Node fail for a user with no name, and no image knows the id that this host's user has. */
function accounts({ uid, gid }: User): { passwd: string; group: string } {
  const { name, home } = IMAGE_USER;
  return {
    passwd: `${name}:x:${uid}:${gid}::${home}:/bin/sh\nroot:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
    group: `${name}:x:${gid}:\nroot:x:0:\ntty:x:5:\nnogroup:x:65534:\n`,
  };
}
