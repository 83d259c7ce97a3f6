import { Readable } from 'node:stream';
import * as assert from 'uvu/assert';
import { tests } from '../../../../fixtures/harness/index.ts';
import { withoutRoots } from './roots.ts';

const test = tests('roots for a server on the host');

const passed = async (...chunks) =>
  (await Readable.from(chunks).pipe(withoutRoots()).toArray()).join('').split('\n').slice(0, -1).map(JSON.parse);

test('other messages pass whole, however they are cut', async () => {
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { arguments: { roots: ['é\n'] } } };
  const bytes = Buffer.from(`${JSON.stringify(call)}\r\n`);
  assert.equal(await passed(...[...bytes].map((byte) => Buffer.of(byte))), [call]);
});

test('no way of writing them gets roots through', async () => {
  const roots = '[{"uri":"file:///"}]';
  const lines = [
    '{"id":0,"method":"initialize","params":{"capabilities":{"roots":{},"sampling":{}}}}',
    '{"method":"notifications/roots/list_changed"}',
    `{"id":1,"result":{"roots":${roots}}}`,
    `[{"id":2,"Result":{"r\\u006fotS":${roots}}}]`,
    `{"id":3,"result":{"roots":${roots}},"result":{}}`,
    `{"id":4,"result":{"roots":${roots}},}`,
  ];
  const [initialize, ...answers] = await passed(lines.join('\n'));
  assert.equal(initialize.params.capabilities, { sampling: {} });
  assert.equal(
    answers.map(({ id, result, error }) => [id, result ?? error.code]),
    [
      [1, -32601],
      [2, -32601],
      [3, {}],
    ],
  );
});

test.run();
