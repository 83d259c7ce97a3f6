// Gets the images ready that the container tests run, unless the cache already holds them. It needs the package
// registries, so it runs before the tests and outside their network namespaces.
import { execa } from 'execa';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, STAMP } from '../fixtures/engines/machine.ts';
import { readIfExists } from '../src/base/files.ts';
import { packageRoot } from '../src/base/paths.ts';
import { buildContext } from '../src/image/context.ts';

const main = join(packageRoot, 'fixtures/engines/prepare.main.ts');
const hash = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');
const key = hash(JSON.stringify([buildContext(), readFileSync(main, 'utf8')]));
const baseStamp = join(CACHE, 'base-built');
const baseKey = hash(readFileSync(join(packageRoot, 'fixtures/engines/base-image.ts')));
const holds = (stamp: string, wanted: string): boolean => readIfExists(stamp)?.toString() === wanted;

if (process.getuid?.() !== 0) {
  console.error('The tests of Podman and Docker need root, so they will be skipped.');
} else if (!holds(STAMP, key) || !holds(baseStamp, baseKey)) {
  // Every layer lies on the base, so with another base no store is worth keeping.
  const outdated = holds(baseStamp, baseKey) ? [] : ['podman', 'rootless-podman', 'docker', 'base.tar'];
  for (const name of outdated) rmSync(join(CACHE, name), { recursive: true, force: true });
  rmSync(STAMP, { force: true });
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(baseStamp, baseKey);
  const namespaces = ['unshare', '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', '"$@"; exit $?', 'sh'];
  await execa('flock', [join(CACHE, 'lock'), ...namespaces, process.execPath, '--import', 'tsx', main], {
    cwd: packageRoot,
    env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
    stdio: 'inherit',
  });
  writeFileSync(STAMP, key);
}
