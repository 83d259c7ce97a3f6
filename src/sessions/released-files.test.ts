import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { checkout, tests, World } from '../../fixtures/harness/index.ts';
import { agents } from '../agents/table.ts';
import { Folder } from '../base/folder.ts';
import { identify } from '../base/process-identity.ts';
import { isTrusted } from '../config/trust.ts';
import { readSignIn, storeFile } from '../credentials/sets.ts';
import { isMidTurn, listCheckpoints } from '../git/checkpoints/checkpoints.ts';
import { readModes } from '../git/checkpoints/modes.ts';
import { storeDir } from '../git/checkpoints/store.ts';
import { carryGitSettings } from '../home/git-settings.ts';
import { ledgerFormat } from '../home/ledger.ts';
import { ledgerFile } from '../home/plan.ts';
import { carryUserSettings } from '../home/user-settings.ts';
import { readNetworkLog } from '../network/log.ts';
import { readLastScreen } from '../records/last-screen.ts';
import { filesDir, recordFile, stateFile } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import { PromptQueue } from '../supervisor/features/interaction/prompt-queue.ts';
import { updateEndedSession } from './ended.ts';
import { restoreVariables } from './kept-variables.ts';
import { readLaunchSummary } from './launch-summary.ts';

const test = tests('files of other releases');
const ID = '5e035b12cb07';

/** 0.1.0 wrote these for one session, with the stand-in agent and fake keys. Only their paths have been changed. */
function released() {
  const world = new World({ git: false });
  const places = { state: world.stateDir, share: world.dataDir, run: join(world.runtimeDir, 'sandmux') };
  for (const [name, place] of Object.entries(places)) {
    mkdirSync(place, { recursive: true, mode: 0o700 });
    cpSync(join(checkout, 'fixtures/stored/0.1.0', name), place, { recursive: true });
  }
  const content = (file) => {
    const { version: _version, ...rest } = JSON.parse(world.read(file));
    return rest;
  };
  const add = (file, fields) => world.write(file, JSON.stringify({ version: 1, ...content(file), ...fields }));
  return { world, env: world.env, content, add };
}

test("a session's files open whole", () => {
  const { env, content } = released();
  const files = filesDir(env, ID);
  const session = readSession(env, ID);
  const { state, running: _running, ...record } = session;
  assert.equal(record, content(recordFile(env, ID)));
  assert.equal(JSON.parse(JSON.stringify(state)), content(stateFile(env, ID)));
  assert.equal(readLaunchSummary(session, env), content(join(files, 'launch.json')));
  assert.equal(readNetworkLog(files), content(join(files, 'network.json')).entries);
  assert.equal(readLastScreen(files), content(join(files, 'screen.json')).rows);
  assert.is(new PromptQueue(files).first().text, 'Then add a test.');
  assert.equal(restoreVariables(env, ID, record.request.env), ['GREETING=hello']);
});

test('checkpoints, trust, a sign-in and a ledger open whole', () => {
  const { world, env, content } = released();
  const store = { dir: storeDir(env, ID) };
  const checkpoints = listCheckpoints(store);
  assert.equal(checkpoints, content(join(store.dir, 'checkpoints.json')).value);
  assert.equal([...readModes(store, checkpoints[1].modes)], [['new.txt', 0o600]]);
  assert.is(isMidTurn(store), false);
  assert.ok(isTrusted(env, { root: '/fixture/home/project', text: '[profiles.work]\nnetwork = "restricted"\n' }));
  const signIn = storeFile(env, 'work', 'codex');
  assert.equal(readSignIn(signIn), content(signIn));
  const ledger = ledgerFile(join(world.runtimeDir, 'sandmux/run', ID));
  assert.equal(ledgerFormat.read(ledger), content(ledger));
});

test("what was carried into a home is known, and a newer release's fields stay", () => {
  const { world, env, content, add } = released();
  const dir = join(world.dataDir, 'homes/project-work-5b70c3b7933c1cce');
  const records = ['claude.json', 'git.json'].map((name) => add(join(dir, name), { later: 1 }));
  const settings = world.write(join(dir, 'home/.claude/settings.json'), '{"model":"opus","own":1}');
  const home = new Folder(join(dir, 'home'));
  carryUserSettings(agents.claude, { home, env, wanted: false, writablePlaces: [], warn: assert.unreachable });
  carryGitSettings(home, env, { project: { root: world.project }, wanted: false, mounts: [] });
  assert.equal(JSON.parse(world.read(settings)), { own: 1 });
  assert.equal(
    records.map((file) => content(file).later),
    [1, 1],
  );
});

test("a newer release's fields and values are listed, and outlast a rewrite", async () => {
  const { world, env, content, add } = released();
  const record = content(add(recordFile(env, ID), { runtime: 'remote', agent: 'other', site: { host: 'far' } }));
  add(stateFile(env, ID), { task: 7 });
  await world.ok(['rename', 'fix', 'mend']);
  await updateEndedSession(env, ID, { branch: 'mend' });
  assert.equal(content(recordFile(env, ID)), { ...record, name: 'mend' });
  assert.is(content(stateFile(env, ID)).task, 7);

  add(stateFile(env, ID), { status: 'queued', supervisor: identify(process.pid) });
  assert.match(await world.ok(['list']), /mend.*queued/);
});

test('a damaged record is set aside, and one of a newer version is left', () => {
  const { env, add } = released();
  const problems = [];
  const file = add(recordFile(env, ID), { version: 2 });
  assert.is(readSession(env, ID, problems), undefined);
  assert.ok(existsSync(file));
  add(file, { name: 7 });
  assert.is(readSession(env, ID, problems), undefined);
  assert.equal([existsSync(file), existsSync(`${file}.damaged`)], [false, true]);
  assert.match(problems.join('\n'), /by a newer sandmux.*\n.*has been set aside/);
});

test.run();
