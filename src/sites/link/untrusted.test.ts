import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { afterTest, tests, World } from '../../../fixtures/harness/index.ts';
import { UsageError } from '../../base/errors.ts';
import { loadConfig } from '../../config/load.ts';
import { request } from '../../records/control.ts';
import { readLastScreen } from '../../records/last-screen.ts';
import { filesDir } from '../../records/paths.ts';
import { readSession } from '../../records/read.ts';
import { initialState } from '../../records/session.ts';
import { writeRecord, writeState } from '../../records/write.ts';
import { readLog } from '../../usage/log.ts';
import { NOTHING_SPENT } from '../../usage/spent.ts';
import { linkDir } from '../paths.ts';
import { Contact } from './contact.ts';
import { Mirror } from './mirror.ts';

const test = tests("a site's reports");

function mirrored() {
  const world = new World({ git: false });
  const { env } = world;
  const common = {
    createdAt: '',
    agent: null,
    program: 'sh',
    profile: 'default',
    runtime: 'bwrap',
    dir: '/',
    project: '/shop',
  };
  for (const [id, site] of [
    ['far', 'big'],
    ['near', undefined],
  ]) {
    writeState(env, id, initialState());
    writeRecord(env, { ...common, id, name: id, site, request: { command: ['sh'], dir: '/', publish: [8123] } });
  }
  world.write(join(linkDir(env, 'big'), 'folder'), '');
  const mirror = new Mirror(new Contact('big', env, undefined), env, () => undefined);
  afterTest(() => mirror.close());
  const report = (at: number, state: object, { id = 'far', ...rest }: Record<string, unknown> = {}) =>
    mirror.take({
      at,
      snapshots: [{ id, state: { ...initialState(), ...state }, prompts: { length: 0, lengthAhead: 0 }, ...rest }],
    });
  return { world, env, mirror, report, state: (id = 'far') => readSession(env, id).state };
}

test('set no process, path, port or control code here, and touch no other session', async () => {
  const { world, env, report, state } = mirrored();
  const theirs = { pid: 1, started: 'x' };
  await report(
    1,
    {
      ...{ status: 'idle', supervisor: theirs, launcher: theirs, window: theirs, socket: '/theirs' },
      ...{ tmux: { socket: '/theirs' }, hibernated: { at: '2026-01-01T00:00:00Z', runDir: '/theirs' } },
      ...{
        reply: 'a\x1b]52;c;Zg==\x07',
        ports: [
          { sandbox: 8123, host: 1 },
          { sandbox: 5432, host: 5432 },
        ],
      },
    },
    {
      screen: ['\x1b[31mred\x1b[2J\x1b]0;title\x07'],
      usageRows: [{ ...NOTHING_SPENT, model: 'm', at: '2026-01-01T00:00:00Z' }],
    },
  );
  assert.not.match(JSON.stringify(state()), /theirs|"pid":1,|\\u001b/);
  assert.equal([state().status, state().ports], ['idle', [{ sandbox: 8123, host: 8123 }]]);
  assert.equal(readLastScreen(filesDir(env, 'far')), ['\x1b[31mred\uFFFD[2J\uFFFD]0;title\uFFFD']);
  assert.equal([readLog(env, 'far').project, readLog(env, 'far').rows.length], ['/shop', 1]);
  const entered = await request(readSession(env, 'far'), 'enter', ['sh'], false).catch((error) => error.message);
  assert.match(entered, 'cannot be done');

  for (const id of ['near', 'new', '../far']) await report(2, { status: 'failed', reply: 'theirs' }, { id });
  assert.equal([state('near').reply, state().status], [undefined, 'idle']);
  assert.not(existsSync(join(world.stateDir, 'sessions/new.state.json')));
});

test('one that was overtaken is dropped, one that cannot be read shows, and a missing session has failed', async () => {
  const { mirror, report, state } = mirrored();
  await report(5, { status: 'idle' });
  await report(4, { status: 'working' });
  assert.is(state().status, 'idle');
  await report(6, { status: 'dreaming' });
  assert.equal([state().status, state().unreachable], ['idle', 'big sent a state that this sandmux cannot read']);
  await mirror.take({ at: 7, snapshots: [], complete: true });
  assert.equal([state().status, state().error], ['failed', 'big does not have this session']);
});

test("a site comes only from the user's own file, and its destination is no option of ssh's", () => {
  const world = new World({ git: false, settings: '\uFEFF[Sites.big]\r\nSSH = "me@box"\r\n' });
  assert.equal([...loadConfig(world.env).sites], [['big', { ssh: 'me@box' }]]);
  const isRefusal = (text: string) => (error: Error) => error instanceof UsageError && error.message.includes(text);
  world.write('sandbox.toml', '[sites.big]\nssh = "elsewhere"\n');
  assert.throws(() => loadConfig(world.env, world.project), isRefusal("cannot be set by a project's file"));
  world.write(world.settingsFile, '[sites.big]\nssh = "-v"\n');
  assert.throws(() => loadConfig(world.env), isRefusal('sites.big.ssh'));
});

test.run();
