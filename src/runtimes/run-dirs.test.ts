import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { runDirOf } from '../base/paths.ts';
import { abandonedRunDirs, claimRunDir, claimAbandonedRunDir, handoverFile, takeOverRunDir } from './run-dirs.ts';

const test = tests('run folders');

/** As a command leaves it that is killed just after it has opened the window. */
function leftByDeadLauncher() {
  const { env } = new World({ git: false });
  const folder = { runDir: runDirOf(env, 'a'), runtime: 'bwrap' };
  claimRunDir(env, folder);
  assert.throws(() => claimRunDir(env, folder), /being started already/);
  writeFileSync(handoverFile(folder.runDir), '{}');
  rmSync(`${folder.runDir}.owner`);
  symlinkSync('1 another-boot:1 bwrap', `${folder.runDir}.owner`);
  assert.equal(abandonedRunDirs(env), [folder]);
  return folder;
}

test('a sweep spares a folder that a supervisor took over after the sweep had found it', () => {
  const folder = leftByDeadLauncher();
  takeOverRunDir(folder);
  assert.not.ok(claimAbandonedRunDir(folder.runDir));
});

test('a supervisor cannot start in a folder that a sweep has begun on', () => {
  const folder = leftByDeadLauncher();
  assert.ok(claimAbandonedRunDir(folder.runDir));
  assert.throws(() => takeOverRunDir(folder));
});

test.run();
