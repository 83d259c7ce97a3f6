import { mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { scratch, tests, until } from '../../fixtures/harness/index.ts';
import { NetworkLog, OTHER_HOSTS, readNetworkLog } from './log.ts';

const test = tests('network log');

test('it is saved while a connection is open, and a later start adds to it', async () => {
  const dir = mkdtempSync(join(scratch, 'log'));
  const target = { host: 'a.test', port: 443 };
  new NetworkLog(dir).record(target, 'allowed')(10, 200);
  await until('the log to be saved', () => readNetworkLog(dir).length);
  const later = new NetworkLog(dir, readNetworkLog(dir));
  later.record(target, 'allowed')(1, 2);
  later.flush();
  const [{ connections, bytesSent, bytesReceived }, ...others] = readNetworkLog(dir);
  assert.equal([connections, bytesSent, bytesReceived, others], [2, 11, 202, []]);
});

test('10,000 refused hosts leave it small, with the count whole and room for what is allowed', () => {
  const dir = mkdtempSync(join(scratch, 'log'));
  const log = new NetworkLog(dir);
  for (let index = 0; index < 10_000; index++) log.record({ host: `h${index}.test`, port: 443 }, 'refused');
  log.record({ host: 'good.test', port: 443 }, 'allowed');
  log.flush();
  const lastTwo = readNetworkLog(dir).slice(-2);
  assert.equal(
    lastTwo.map(({ host, connections }) => [host, connections]),
    [
      [OTHER_HOSTS, 9500],
      ['good.test', 1],
    ],
  );
  assert.ok(statSync(join(dir, 'network.json')).size < 100_000);
});

test('a damaged log and a newer one are named', () => {
  const dir = mkdtempSync(join(scratch, 'log'));
  for (const content of ['{"version":1,"entr', '{"version":2,"entries":[]}', 'null']) {
    writeFileSync(join(dir, 'network.json'), content);
    assert.throws(() => readNetworkLog(dir), /network.json is damaged, or from a newer sandmux/);
  }
});

test.run();
