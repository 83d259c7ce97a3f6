import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { engineWorld, runtimeOf } from '../../fixtures/engines/index.ts';
import { tests } from '../../fixtures/harness/index.ts';
import { REAL_KEYS } from '../../fixtures/own-agent.ts';
import { filesHolding } from '../../fixtures/sign-in-server/search.ts';
import { writeSignIn } from '../credentials/sets.ts';

const test = tests('homes in containers');

for (const kind of ['rootless-podman', 'docker'] as const) {
  test.asRoot(`under ${kind} history lasts, a sign-in does not, and a refresh is saved`, async () => {
    const world = await engineWorld(kind, { settings: REAL_KEYS });
    const store = join(world.dataDir, 'credentials/default/codex.json');
    writeSignIn(store, { files: { '.codex/auth.json': '{"token":"first"}' }, env: {} });
    world.write('../.claude/CLAUDE.md', 'Be brief.');
    const shell = (script) => world.ok(['run', '--runtime', runtimeOf(kind), '-s'], { input: `set -e; cd; ${script}` });

    await shell(`echo history > .claude/projects/a; echo fake-token-of-a-sign-in > .claude/.credentials.json
      sed -i s/first/second/ .codex/auth.json`);
    assert.match(world.read(store), 'second');
    assert.equal(filesHolding(world.home, ['fake-token-of-a-sign-in']), []);
    const seen = await shell(
      'cat .claude/projects/a; grep -e brief -e "<sandbox" .claude/CLAUDE.md; cat .codex/auth.json',
    );
    assert.is(seen, 'history\nBe brief.\n<sandbox-container>\n{"token":"second"}');
  });
}

test.run();
