// Gets the images ready that the container tests run, unless the cache already holds them. It needs the package
// registries, so it runs before the tests and outside their network namespaces.
import { execa } from 'execa';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, STAMP } from '../fixtures/engines/machine.ts';
import { readIfExists } from '../src/base/files.ts';
import { packageRoot } from '../src/base/paths.ts';
import { buildContext } from '../src/image/context.ts';

const main = join(packageRoot, 'fixtures/engines/prepare.main.ts');
const content = JSON.stringify([buildContext(), readFileSync(main, 'utf8')]);
const key = createHash('sha256').update(content).digest('hex');

if (process.getuid?.() !== 0) {
  console.error('The tests of Podman and Docker need root, so they will be skipped.');
} else if (readIfExists(STAMP)?.toString() !== key) {
  mkdirSync(CACHE, { recursive: true });
  const namespaces = ['unshare', '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', '"$@"; exit $?', 'sh'];
  await execa('flock', [join(CACHE, 'lock'), ...namespaces, process.execPath, '--import', 'tsx', main], {
    cwd: packageRoot,
    env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
    stdio: 'inherit',
  });
  writeFileSync(STAMP, key);
}
