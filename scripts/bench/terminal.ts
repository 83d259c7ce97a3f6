import { setTimeout as delay } from 'node:timers/promises';
import { World } from '../../fixtures/harness/index.ts';
import { type Client, openClient } from './client.ts';
import { peakMb } from './processes.ts';
import { byTurns, quantile, type Row, time } from './row.ts';

const KEYS = 200;
const LINE = '\x1b[32mok\x1b[0m   src/some/folder/a-file-with-a-long-name.test.ts passed all of its checks in 12.3 s\n';
const PEER = 'a plain tmux pane';
/** How much a supervisor's peak may grow between the second 100 MB and the last, for its memory to count as flat. */
const FLAT_MB = 10;

export async function measureTerminal(): Promise<Row[]> {
  const echo = await bothSides('stty raw -echo; echo ready; exec cat');
  const echoSamples = await byTurns(7, { ours: () => medianEcho(echo.ours), peers: () => medianEcho(echo.peers) });

  const flood = await bothSides('echo ready; while read word; do cat flood; echo END-$word; done');
  const sizes: number[] = [];
  const floodSamples = await byTurns(5, {
    ours: () => timeFlood(flood.ours).finally(() => sizes.push(peakMb(flood.supervisor))),
    peers: () => timeFlood(flood.peers),
  });
  const [second = NaN, last = NaN] = [sizes[1], sizes.at(-1)];
  const remark = `peak memory ${second.toFixed(0)} MB after two rounds, ${last.toFixed(0)} MB after ${sizes.length}`;
  return [
    { measure: 'key echo, p50', peer: PEER, unit: 'ms', ...echoSamples, atMost: 2 },
    {
      measure: '100 MB of output',
      peer: PEER,
      unit: 'ms',
      ...floodSamples,
      atMost: 2,
      remark,
      missed: !(last - second <= FLAT_MB),
    },
  ];
}

/** The same script in a session and in a plain pane, each with a tmux server and an attached client of its own. */
async function bothSides(script: string): Promise<{ ours: Client; peers: Client; supervisor: number }> {
  const open = async (argv: string[]): Promise<[World, Client]> => {
    const world = new World({ git: false });
    if (script.includes('flood')) world.write('flood', Buffer.alloc(100e6, LINE));
    const client = openClient(world, [...argv, 'sh', '-c', script]);
    await client.shown('ready');
    return [world, client];
  };
  const [world, ours] = await open(['sandmux', 'new', '--attach', '-n', 'a']);
  const [, peers] = await open(['tmux', 'new-session']);
  return { ours, peers, supervisor: (await world.session('a'))?.pid ?? 0 };
}

async function medianEcho(client: Client): Promise<number> {
  const times = [];
  for (let count = 0; count < KEYS; count++) {
    await delay(5);
    const shown = client.shown('~');
    times.push(await time(() => (client.type('~'), shown)));
  }
  return quantile(times, 0.5);
}

/** The end is told by a word of its own, since tmux may draw the last round's end again. */
async function timeFlood(client: Client): Promise<number> {
  await delay(1000);
  const word = String(Date.now());
  return time(() => {
    client.type(`${word}\r`);
    return client.shown(`END-${word}`);
  });
}
