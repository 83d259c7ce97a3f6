import { execa, execaSync } from 'execa';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { afterTest, scratch, tests, until } from '../../fixtures/harness/index.ts';
import { Folder } from './folder.ts';

const test = tests('a folder that a sandbox writes');

function setUp() {
  const [root, outside] = [mkdtempSync(join(scratch, 'home')), mkdtempSync(join(scratch, 'outside'))];
  writeFileSync(join(outside, 'file'), 'private');
  const untouched = () => {
    assert.equal(readdirSync(outside), ['file']);
    assert.is(readFileSync(join(outside, 'file'), 'utf8'), 'private');
  };
  return { folder: new Folder(root), root, outside, untouched };
}

test('nothing is read, listed or removed through a link', () => {
  const { folder, root, outside, untouched } = setUp();
  symlinkSync(outside, join(root, 'dir'));
  symlinkSync(join(outside, 'file'), join(root, 'file'));
  assert.equal([folder.read('dir/file'), folder.read('file'), folder.list('dir')], [undefined, undefined, []]);
  folder.unlink('dir/file');
  untouched();
});

test('a write replaces the links in its way', () => {
  const { folder, root, outside, untouched } = setUp();
  symlinkSync(outside, join(root, 'dir'));
  symlinkSync(join(outside, 'file'), join(root, 'file'));
  folder.write('dir/file', 'a');
  folder.write('file', 'b');
  assert.equal([String(folder.read('dir/file')), String(folder.read('file'))], ['a', 'b']);
  untouched();
});

test('a FIFO blocks nothing', () => {
  const { folder, root } = setUp();
  execaSync('mkfifo', [join(root, 'pipe')]);
  assert.equal([folder.read('pipe'), folder.list('pipe')], [undefined, []]);
  folder.write('pipe', 'text');
  assert.is(String(folder.read('pipe')), 'text');
});

test('a file or folder in the way is kept under another name', () => {
  const { folder, root } = setUp();
  folder.write('a', 'first');
  folder.write('a/b', 'second');
  folder.write('a', 'third');
  assert.is(execaSync('sh', ['-c', 'grep -rh . | sort'], { cwd: root }).stdout, 'first\nsecond\nthird');
});

test('a path cannot climb out', () => {
  assert.throws(() => setUp().folder.write('a/../../b', ''), /leads out/);
});

test('a folder that keeps turning into a link leads nowhere', async () => {
  const { folder, root, outside, untouched } = setUp();
  mkdirSync(join(root, 'dir'));
  const script = `const fs = require('fs'); fs.writeFileSync('began', '');
    for (;;) try { fs.rmSync('dir', { recursive: true }); fs.symlinkSync(process.argv[1], 'dir'); } catch {}`;
  const swapper = execa('node', ['-e', script, outside], { cwd: root, reject: false });
  afterTest(() => swapper.kill('SIGKILL'));
  await until('the swapping to begin', () => folder.stat('began'));
  for (let round = 0; round < 2000; round++) {
    assert.is.not(String(folder.read('dir/file')), 'private');
    try {
      folder.write('dir/file', 'ours');
    } catch (error) {
      assert.match(error.code, /^E[A-Z]+$/);
    }
  }
  untouched();
});

test.run();
