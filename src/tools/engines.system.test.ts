import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { ENGINE_KINDS, engineWorld, runtimeOf } from '../../fixtures/engines/index.ts';
import { tests } from '../../fixtures/harness/index.ts';
import { serveInternet } from '../../fixtures/network/internet.ts';
import { checkThrowaway } from '../../fixtures/throwaway.ts';

const test = tests("the user's tools in containers");

for (const kind of ENGINE_KINDS) {
  test.asRoot(`${kind}: a throwaway workspace takes writes, and the user's files stay as they are`, async () =>
    checkThrowaway(await engineWorld(kind), runtimeOf(kind)),
  );

  test.asRoot(
    `${kind}: registry settings come along, installs last, and the host's .venv is out of harm's way`,
    async () => {
      const world = await engineWorld(kind);
      const listing = {
        name: 'x',
        'dist-tags': { latest: '1.2.3' },
        versions: { '1.2.3': { name: 'x', version: '1.2.3' } },
      };
      world.write('../certs/ca.pem', await serveInternet((_, response) => response.end(JSON.stringify(listing))));
      world.write('../.npmrc', 'registry=https://registry.test/\ncafile=~/certs/ca.pem\nupdate-notifier=false\n');
      world.write('tool/package.json', '{"name": "tool", "version": "1.0.0", "bin": "tool.js"}');
      world.write('tool/tool.js', '#!/usr/bin/env node\nconsole.log("tool runs")\n', 0o755);
      await world.sh('python3 -m venv --without-pip .venv');
      const before = readdirSync(join(world.project, '.venv'));
      const script = `npm view x version && npm install --global --silent --offline ./tool && tool
      python3 -m venv --without-pip --clear .venv && touch .venv/theirs && .venv/bin/python -c 'print("venv runs")'`;
      const { stdout, stderr } = await world.sandmux(['run', '--runtime', runtimeOf(kind), 'sh', '-c', script]);
      assert.is(stdout, '1.2.3\ntool runs\nvenv runs\n', stderr);
      assert.match(stderr, 'The interpreter of .venv is not in the image');
      assert.equal(readdirSync(join(world.project, '.venv')), before);
    },
  );
}

test.run();
