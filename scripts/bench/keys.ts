import { setTimeout as delay } from 'node:timers/promises';
import { processes } from '../../fixtures/faults/aftermath.ts';
import { until, World } from '../../fixtures/harness/index.ts';
import { FAKE_KEYS } from '../../fixtures/model-server/index.ts';
import { serveProviders } from '../../fixtures/sign-in-server/providers.ts';
import { findSession } from '../../src/records/list.ts';
import { pssMb } from './processes.ts';
import { byTurns, quantile, type Row, time } from './row.ts';

const peer = '`hide_keys = false`';
const REST_MS = 15_000;
const REQUESTS = 100;

/** Hidden keys beside real ones, with the real agents and a mock at the providers' own names. */
export async function measureKeys(): Promise<Row[]> {
  const world = new World({
    realAgents: true,
    env: FAKE_KEYS,
    settings: '[profiles.bare]\nextends = "default"\nhide_keys = false\n',
  });
  await serveProviders(world);
  const compare = (rounds: number, measure: (profile: string) => Promise<number>): ReturnType<typeof byTurns> =>
    byTurns(rounds, { ours: () => measure('default'), peers: () => measure('bare') });
  const rows: Row[] = [];

  const firstByte = await compare(5, (profile) => firstByteMs(world, profile));
  rows.push({
    measure: 'hidden keys: to the first streamed byte, warm',
    peer,
    unit: 'ms',
    ...firstByte,
    atMostMore: 5,
  });
  for (const agent of ['claude', 'codex']) {
    const samples = await compare(11, (profile) => withSession(world, () => time(() => start(world, profile, agent))));
    rows.push({ measure: `hidden keys: \`new ${agent}\` to its prompt`, peer, unit: 'ms', ...samples, atMost: 1.1 });
  }
  const memory = await compare(3, (profile) => withSession(world, () => idleMb(world, profile)));
  return [
    ...rows,
    { measure: 'hidden keys: an idle supervisor after a turn (PSS)', peer, unit: 'MB', ...memory, atMostMore: 5 },
  ];
}

async function firstByteMs(world: World, profile: string): Promise<number> {
  const body = JSON.stringify({ model: 'claude-sonnet-4-5', stream: true, messages: [] });
  const urls = `'https://api.anthropic.com/v1/messages?[0-${REQUESTS}]'`;
  const input = `curl -sSf -o '/tmp/#1' -w '%{time_starttransfer}\\n' -H "x-api-key: $ANTHROPIC_API_KEY" -d '${body}' ${urls}`;
  const env = { CURL_CA_BUNDLE: world.env.NODE_EXTRA_CA_CERTS };
  const [, ...warm] = (await world.ok(['run', '-p', profile, '--shell', 'claude'], { input, env })).split('\n');
  return quantile(warm.map(Number), 0.5) * 1000;
}

async function start(world: World, profile: string, agent: string): Promise<void> {
  await world.ok(['new', '-n', 'a', '-p', profile, agent]);
  while (findSession(world.env, 'a').state.status === 'starting') await delay(5);
  await until('the prompt', () => findSession(world.env, 'a').state.status === 'idle');
}

async function idleMb(world: World, profile: string): Promise<number> {
  await start(world, profile, 'claude');
  await world.ok(['send', 'a', 'Hello']);
  await world.untilLogs('a', 'Mock reply');
  await delay(REST_MS);
  const supervisor = processes().find(
    ({ argv }) => argv.some((word) => word.endsWith('supervisor.js')) && /node$/.test(argv[0] ?? ''),
  );
  return pssMb(supervisor?.pid ?? NaN);
}

async function withSession(world: World, measure: () => Promise<number>): Promise<number> {
  const sample = await measure();
  await world.ok(['stop', 'a']);
  await world.ok(['rm', 'a']);
  return sample;
}
