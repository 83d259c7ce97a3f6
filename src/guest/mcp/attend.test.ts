import { PassThrough } from 'node:stream';
import * as assert from 'uvu/assert';
import { tests, until } from '../../../fixtures/harness/index.ts';
import { spawn } from '../../base/spawn.ts';
import { attend } from './attend.ts';

const test = tests('attending an MCP server');

function start(script: string, silenceMs?: number) {
  const [input, reports] = [new PassThrough(), [] as string[]];
  const agent = { input, output: new PassThrough().resume() };
  const note = (failure) => reports.push(failure ? `${failure.what}; ${failure.output.trim()}` : 'answered');
  return { input, reports, ended: attend(spawn('sh', ['-c', script]), agent, note, silenceMs) };
}

test('a silent server is reported, and so is its late answer, but not the end that its agent asks for', async () => {
  const { input, reports, ended } = start('cat; exit 1', 50);
  await until('a report', () => reports.length > 0);
  input.end('{"jsonrpc":"2.0"}\n');
  await ended;
  assert.equal(reports, ['has not answered in 0.05 s; ', 'answered']);
});

test('usage on stdout is no answer, and an end after an answer is a crash', async () => {
  const [misused, crashing] = [start('echo "usage: docs PATH"'), start('echo "{}"; echo broken >&2; exit 2')];
  assert.equal(await Promise.all([misused.ended, crashing.ended]), [0, 2]);
  assert.equal(misused.reports, ['failed to start: it ended with status 0; usage: docs PATH']);
  assert.equal(crashing.reports, ['answered', 'has stopped: it ended with status 2; broken']);
});

test.run();
