import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';

const test = tests("the user's tools inside");

const inside = (world, script, flags = [], options = {}) =>
  world.sandmux(['run', ...flags, 'sh', '-c', script], options);

/** A Python of its own at that prefix: the system's program, which then looks for its library beside itself. */
const installPython = (prefix) => `
  version=$(python3 -c 'import sys; print("python%d.%d" % sys.version_info[:2])')
  library=$(python3 -c 'import os; print(os.path.dirname(os.__file__))')
  mkdir -p ${prefix}/bin ${prefix}/lib/$version && cp -L "$(command -v python3)" ${prefix}/bin/$version
  ln -s $version ${prefix}/bin/python3 && ln -s "$library"/* ${prefix}/lib/$version
  rm ${prefix}/lib/$version/os.py && cp "$library/os.py" ${prefix}/lib/$version`;

test("an environment's Python is shown wherever it is installed, and a planted link brings nothing else", async () => {
  const world = new World();
  await world.sh(`${installPython('~/builds/python')}
    echo secret >~/builds/python/notes && ln -s python ~/builds/current
    ~/builds/current/bin/python3 -m venv --without-pip .venv
    mkdir -p ~/private/bin ~/private/lib api/.venv/bin web/.venv && echo secret >~/private/lib/key
    printf '#!/bin/sh\\necho secret\\n' >~/private/bin/python3 && chmod +x ~/private/bin/python3
    ln -s ~/private/bin/python3 api/.venv/bin/python && echo mine >api/.venv/pyvenv.cfg
    echo "home = $HOME/private/bin" >web/.venv/pyvenv.cfg`);
  const script = `.venv/bin/python -c 'import sys; print(sys.prefix)'
    cat ~/builds/python/notes ~/private/*/*; rm -rf api/.venv/*; touch api/.venv/theirs`;
  const { stdout, stderr } = await inside(world, script);
  assert.is(stdout, `${world.project}/.venv\n`, stderr);
  assert.match(stderr, 'The interpreter of api/.venv is no installation that sandmux knows');
  assert.equal(readdirSync(join(world.project, 'api/.venv')), ['bin', 'pyvenv.cfg']);
});

test('what is left out is named at the first launch, and always by plan', async () => {
  const world = new World({ git: false });
  world.write('../.npmrc', '//registry.test/:_authToken=hush\n');
  assert.match((await inside(world, 'true')).stderr, 'The tokens in ~/.npmrc stay outside');
  assert.is((await inside(world, 'true')).stderr, '');
  assert.match(await world.ok(['plan', 'true']), /left out +The tokens in ~\/\.npmrc/);
});

test("every version of a manager is there, read-only and without tokens, and more can be added beside the user's", async () => {
  const world = new World({ git: false });
  world.write('../.nvm/versions/node/v1/etc/npmrc', 'fund=false\n//registry.test/:_authToken=hush\n');
  world.write('../.rustup/toolchains/stable/bin/rustc', '#!/bin/sh\necho rustc\n', 0o755);
  world.write('../data/mise/installs/go/1/VERSION', 'go1\n');
  world.write('../.tool-versions', 'go 1\n');
  const script = `cat ~/.nvm/versions/node/v1/etc/npmrc $MISE_DATA_DIR/installs/go/1/VERSION ~/.tool-versions
    cd ~/.rustup/toolchains; stable/bin/rustc; touch stable/new || echo read-only; mkdir nightly && echo added`;
  const { stdout } = await inside(world, script, [], { env: { XDG_DATA_HOME: join(world.home, 'data') } });
  assert.is(stdout, 'fund=false\ngo1\ngo 1\nrustc\nread-only\nadded\n');
  assert.not(existsSync(join(world.home, '.rustup/toolchains/nightly')));
});

test("npm installs a command into the session's home, where it runs by name in the next session too", async () => {
  const world = new World({ git: false });
  world.write('tool/package.json', '{"name": "tool", "version": "1.0.0", "bin": "tool.js"}');
  world.write('tool/tool.js', '#!/usr/bin/env node\nconsole.log("tool runs")\n', 0o755);
  world.write('../.npmrc', 'prefix=~/npm-global\nupdate-notifier=false\n');
  const installed = await inside(world, 'npm install --global --offline --install-links ./tool');
  assert.is(installed.code, 0, installed.stderr);
  assert.is(await world.ok(['run', 'tool']), 'tool runs');
  assert.not(existsSync(join(world.home, 'npm-global')));
});

test("the agent's change to a carried file stays until the user's own changes, and is then kept aside", async () => {
  const world = new World({ git: false });
  world.write('../.npmrc', 'fund=false\n');
  await inside(world, 'echo audit=false >>~/.npmrc');
  assert.is((await inside(world, 'cat ~/.npmrc')).stdout, 'fund=false\naudit=false\n');
  world.write('../.npmrc', 'fund=true\n');
  assert.is((await inside(world, 'cat ~/.npmrc ~/.npmrc.moved-*')).stdout, 'fund=true\nfund=false\naudit=false\n');
});

test("--mount shows a path that is named from the shell's own folder", async () => {
  const world = new World({ git: false });
  world.write('../data/file', 'shown\n');
  const flags = ['-C', world.project, '--mount', 'data:/run/data:rw'];
  assert.is(
    (await inside(world, 'cat /run/data/file; echo new >/run/data/file', flags, { cwd: world.home })).stdout,
    'shown\n',
  );
  assert.is(world.read('../data/file'), 'new\n');
  const wrong = await inside(world, 'true', ['--mount', 'a:b:c:d']);
  assert.equal([wrong.code, wrong.stderr.includes('"PATH:INSIDE:rw"')], [125, true]);
});

test.run();
