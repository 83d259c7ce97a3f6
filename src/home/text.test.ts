import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { scratch, seeded, tests } from '../../fixtures/harness/index.ts';
import { imageHomeDefaults } from '../agents/image-home.ts';
import { changesBetween, pickKeys, withChanges } from '../agents/tree.ts';
import { parseExports } from '../credentials/cfg.ts';
import { withBlock } from './blocks.ts';
import { maskSecrets } from './mask.ts';
import { parseSettings } from './settings-file.ts';

const test = tests('blocks, settings and exports');
const awkward = fc.string({ unit: fc.constantFrom(...'a $`\\\'"#\n;*(){}=é😀') });

test('adding and removing a block gives back the text around it', () => {
  const roundTrip = (text, body) => withBlock(withBlock(`${text}\n`, 'n', `.${body}`), 'n', undefined) === `${text}\n`;
  fc.assert(fc.property(awkward, awkward, roundTrip), seeded());
});

test('a block is replaced where it stands, once', () => {
  assert.is(withBlock('a\n<n>\nold\n</n>\nb\n<n>\nold\n</n>\n', 'n', 'new'), 'a\n<n>\nnew\n</n>\nb\n');
  assert.is(withBlock('<n>\nold\n</n>\n', 'n', undefined), '');
});

test('a marker that is never closed swallows no text', () => {
  const text = '<n>\nnotes\n';
  assert.is(withBlock(withBlock(text, 'n', 'body'), 'n', undefined), text);
});

test('the changes between two trees turn one into the other', () => {
  const key = fc.constantFrom('a', 'b', 'constructor');
  const { tree } = fc.letrec((tie) => ({
    tree: fc.dictionary(key, fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(1)), tie('tree'))),
  }));
  const holds = (before, after) =>
    changesBetween(withChanges(before, changesBetween(before, after)), after).length === 0;
  fc.assert(fc.property(tree, tree, holds), seeded());
});

test('changes leave alone what only the other side changed', () => {
  const changes = changesBetween({ ui: { theme: 'a', old: 1 } }, { ui: { theme: 'b' } });
  assert.equal(withChanges({ ui: { theme: 'a', old: 1, mine: 2 } }, changes), { ui: { theme: 'b', mine: 2 } });
  assert.equal(pickKeys({ ui: { theme: 'a', key: 'k' }, env: {} }, ['ui.theme']), { ui: { theme: 'a' } });
});

test("cfg's values arrive as they were quoted, and nothing in them is expanded", () => {
  const line = (name, value) => `export ${name}='${value.replaceAll("'", "'\\''")}'\n`;
  const holds = (A, B) => assert.equal(parseExports(line('A', A) + line('B', B)), { A, B });
  fc.assert(fc.property(awkward, awkward, holds), seeded(500));
});

test('other output of cfg is refused without being shown', () => {
  for (const text of ['export A=secret; touch x', 'export A=$(secret)', 'usage: secret']) {
    assert.throws(
      () => parseExports(text),
      (error) => /something other than/.test(error.message) && !error.message.includes('secret'),
    );
  }
});

test('a key and a printed token are blotted out of a log, also across rows and colours', () => {
  const session = {
    agents: ['claude'],
    env: { KEY: 'a-long-enough-key', A: '1' },
    secretNames: ['KEY', 'A'],
    runDir: scratch,
  };
  const rows = ['😀 1 a-long-\x1b[1meno', '  ugh-key!', ' sk-ant-oat01-abc', ' def', '', 'done'];
  assert.equal(maskSecrets(rows, session), [
    '😀 1 *******\x1b[1m***',
    '  *******!',
    ' ****************',
    ' ***',
    '',
    'done',
  ]);
});

test("the image's settings files parse, and open the permission gates", () => {
  const { files, env } = imageHomeDefaults('/home/iteron');
  const read = (path) => parseSettings(path, Buffer.from(files[path]));
  assert.equal(
    Object.keys(files).filter((path) => !read(path)),
    [],
  );
  assert.is(read('.codex/config.toml').approval_policy, 'never');
  assert.is(read('.codex/config.toml').projects['/home/iteron'].trust_level, 'trusted');
  assert.is(read('.claude.json').hasCompletedOnboarding, true);
  assert.is(env.NO_BROWSER, 'true');
});

test.run();
