import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { addStoppedSessions } from '../../fixtures/many-sessions.ts';

const test = tests('removing many sessions');

/** Loaded into the command, it counts the reads of records and the attempts at their lock. */
const COUNTER = `const fs = require('fs');
let count = 0;
for (const name of ['readFileSync', 'openSync', 'mkdir']) {
  const real = fs[name];
  fs[name] = (path, ...rest) => (/sandmux.sessions/.test(path) && count++, real(path, ...rest));
}
process.on('exit', () => console.error(count));`;

async function operationsEach(count) {
  const world = new World();
  const names = await addStoppedSessions(world, count);
  const env = { NODE_OPTIONS: `--require ${world.write('../counter.cjs', COUNTER)}` };
  const { code, stdout, stderr } = await world.sandmux(['rm', ...names], { env });
  assert.equal([code, stdout], [0, `${names.join('\n')}\n`]);
  const folders = [join(world.stateDir, 'sessions'), join(world.stateDir, 'files'), join(world.dataDir, 'checkpoints')];
  assert.equal(
    folders.flatMap((dir) => readdirSync(dir)),
    [],
  );
  return Number(stderr) / count;
}

test('each of forty takes no more reads and locks than each of four', async () => {
  const [few, many] = [await operationsEach(4), await operationsEach(40)];
  assert.ok(many >= 2 && many <= few, `${many} operations for each of many, and ${few} for each of few`);
});

test.run();
