import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { afterTest, tests, until, World } from '../../fixtures/harness/index.ts';
import { guardGitFolder } from '../git/protection/guard.ts';
import { recordFile } from '../records/paths.ts';
import { writeRecord } from '../records/write.ts';
import { watchSessions } from './watch.ts';

const test = tests('a failed file watch');
const realWatch = fs.watch;
const usedUp = Object.assign(new Error('System limit for number of file watchers reached'), { code: 'ENOSPC' });

// Using up the real watches would break those of every other program of this user.
const brokenWatches = {
  'cannot be made': () => {
    throw usedUp;
  },
  'fails later': (dir) => {
    const watcher = realWatch(dir);
    setImmediate(() => watcher.emit('error', usedUp));
    return watcher;
  },
};

function breakWatches(watch) {
  const useWatch = (chosen) => ((fs.watch = chosen), syncBuiltinESMExports());
  useWatch(watch);
  afterTest(() => useWatch(realWatch));
}

for (const [fault, watch] of Object.entries(brokenWatches)) {
  test(`changes still show when the file watch ${fault}`, async () => {
    const { env, project: dir } = new World({ git: false });
    breakWatches(watch);
    let names;
    const watching = watchSessions(env, ({ sessions }) => (names = sessions.map(({ name }) => name)));
    afterTest(() => watching.close());
    assert.equal(names, []);
    const words = {
      id: 'a1',
      name: 'a',
      createdAt: '2026-01-01',
      program: 'cat',
      profile: 'default',
      runtime: 'bwrap',
    };
    writeRecord(env, { ...words, dir, project: dir, request: { command: ['cat'], dir } });
    await until('the new session', () => names[0] === 'a');
    fs.rmSync(recordFile(env, 'a1'));
    await until('its removal', () => names.length === 0);
  });

  test(`a git folder is still guarded when the file watch ${fault}`, async () => {
    const world = new World({ git: false });
    breakWatches(watch);
    const warnings = [];
    afterTest(guardGitFolder([join(world.project, 'commondir')], (text) => warnings.push(text)));
    // A watch that fails later has done so by the next turn of the event loop.
    await nextTurn();
    const file = world.write('commondir', '..');
    await until('the file to be set aside', () => !fs.existsSync(file));
    assert.match(warnings[0], 'It was renamed');
  });
}

test.run();
