import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { checkout, tests } from '../fixtures/harness/index.ts';

const test = tests('the libraries that are shipped');
const read = (path) => readFileSync(join(checkout, path), 'utf8');

test('the source imports exactly the dependencies, and each that is bundled has its notice', () => {
  const sources = readdirSync(join(checkout, 'src'), { recursive: true }).filter((file) =>
    /(?<!\.test)\.ts$/.test(file),
  );
  const imported = sources
    .flatMap((file) => [
      ...read(`src/${file}`).matchAll(/(?:^import .* from |^\} from |import\()'((?:@[^/']+\/)?\w[^/':]*)['/]/gm),
    ])
    .map(([, name]) => name);
  const dependencies = Object.keys(JSON.parse(read('package.json')).dependencies);
  assert.equal([...new Set(imported)].sort(), dependencies);
  const notices = read('dist/THIRD-PARTY-NOTICES.txt');
  assert.equal(
    dependencies.filter((name) => !notices.includes(`\n${name} `)),
    ['blessed', 'node-pty'],
  );
  assert.match(notices, /\nexeca [\d.]+ \(MIT\)\n\nMIT License\n\nCopyright/);
});

test.run();
