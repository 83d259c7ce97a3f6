import { setTimeout as delay } from 'node:timers/promises';
import { World } from '../../fixtures/harness/index.ts';
import { type Client, openClient } from './client.ts';
import { peakMb } from './processes.ts';
import { byTurns, quantile, type Row, time } from './row.ts';

const KEYS = 200;
const LINE = '\x1b[32mok\x1b[0m   src/some/folder/a-file-with-a-long-name.test.ts passed all of its checks in 12.3 s\n';
const PEER = 'a plain tmux pane';
const SESSION = ['sandmux', 'new', '--attach', '-n', 'a'];
export const ECHO = 'stty raw -echo; echo ready; exec cat';
const FLOOD = 'echo ready; while read word; do cat flood; echo END-$word; done';
const FLOOD_MB = 100;

export async function measureTerminal(): Promise<Row[]> {
  const echo = await bothSides(ECHO);
  const echoSamples = await byTurns(7, { ours: () => medianEcho(echo.ours), peers: () => medianEcho(echo.peers) });

  const flood = await bothSides(FLOOD);
  const floodSamples = await byTurns(5, { ours: () => timeFlood(flood.ours), peers: () => timeFlood(flood.peers) });
  return [
    { measure: 'key echo, p50', peer: PEER, unit: 'ms', ...echoSamples, atMost: 2 },
    { measure: `${FLOOD_MB} MB of output`, peer: PEER, unit: 'ms', ...floodSamples, atMost: 2 },
  ];
}

export async function measureFloodMemory(): Promise<Row[]> {
  const [world, client] = await open(SESSION, FLOOD);
  const supervisor = (await world.session('a'))?.pid ?? NaN;
  const peakAfter = async (megabytes: number): Promise<number[]> => {
    for (let sent = 0; sent < megabytes; sent += FLOOD_MB) await timeFlood(client);
    return [peakMb(supervisor)];
  };
  const peers = await peakAfter(200);
  const ours = await peakAfter(1800);
  const measure = "the supervisor's peak memory at 2 GB of output";
  return [{ measure, peer: 'at 200 MB', unit: 'MB', ours, peers, atMostMore: 10 }];
}

/** The same script in a session and in a plain pane. */
async function bothSides(script: string): Promise<{ ours: Client; peers: Client }> {
  const [, ours] = await open(SESSION, script);
  const [, peers] = await open(['tmux', 'new-session'], script);
  return { ours, peers };
}

/** Each has a tmux server and an attached client of its own. */
async function open(argv: string[], script: string): Promise<[World, Client]> {
  const world = new World({ git: false });
  if (script === FLOOD) world.write('flood', Buffer.alloc(FLOOD_MB * 1e6, LINE));
  const client = openClient(world, [...argv, 'sh', '-c', script]);
  await client.shown('ready');
  return [world, client];
}

export async function medianEcho(client: Client, keys = KEYS): Promise<number> {
  const times = [];
  for (let count = 0; count < keys; count++) {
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
