import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';
import { commitFiles, replying, takeTurn } from '../../fixtures/review.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const test = tests("keys for a session's work");
const names = async (world) => (await world.json(['list', '--json'])).map(({ name }) => name);

test('a long answer with control codes scrolls, and the logs open at their end', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const points = Array.from({ length: 60 }, (_, index) => `point ${index + 1}`);
  await world.ok([
    'new',
    '-n',
    'api',
    '--prompt',
    replying(['Done \x1b]0;title\x07{bold}.', ...points].join('\n')),
    'claude',
  ]);
  const terminal = await world.dashboard();
  await terminal.sees(/api .* » Done .*\{bold\}/);
  await terminal.press('A');
  assert.not.match(await terminal.sees(/Answer of api +rows 1–19 of 61/), 'point 60');
  await terminal.press('End');
  await terminal.sees('point 60');
  await terminal.press('Escape', 'l');
  await terminal.sees(/Logs of api[^]*turn done/);
});

test("the form starts a group with its own agent's model, and a pick that fails its check deletes nothing", async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "test ! -e broken"\n[agents.mine]\nextends = "codex"\n' });
  const standIn = installStandIn(world, 'claude', 'codex');
  const terminal = await world.dashboard();
  await terminal.type(
    `n\t\t\t\tfix\t[[run echo one > work]] ${replying('I wrote one line to the file named work.')}\t\topus\tmine\t2`,
  );
  await terminal.sees(/Count +2/);
  await terminal.press('Enter');
  await terminal.sees('4 idle');
  await world.ok(['wait', 'fix-mine-2']);
  assert.equal(await names(world), ['fix-claude-1', 'fix-claude-2', 'fix-mine-1', 'fix-mine-2']);
  const withModel = standIn.events('start').filter(({ args }) => args.includes('opus'));
  assert.equal(
    withModel.map(({ agent }) => agent),
    ['claude', 'claude'],
  );

  await terminal.press('C');
  await terminal.sees(/Compare fix +1–3 of 4 sessions[^]*agent +claude opus +claude opus +mine\n[^]*I wrote one line/);
  await terminal.press('Right', 'Right', 'Right');
  await takeTurn(world, 'fix-mine-2', 'seq 5 > broken');
  await terminal.sees(/2–4 of 4[^]*❯ fix-mine-2[^]*lines .* \+6 -0\n/);
  await terminal.press('Enter');
  await terminal.sees(/Review fix-mine-2[^]*A broken/);
  await terminal.press('Escape', 'p');
  await terminal.sees('deletes fix-claude-1, fix-claude-2');
  await terminal.press('y');
  await terminal.sees('fix-mine-2 was not merged');
  await terminal.press('Enter');
  await terminal.sees('Compare fix');
  assert.is((await names(world)).length, 4);
});

test('interrupt, fork, publish and prune', async () => {
  const model = await startModelServer();
  const world = new World({ realAgents: true, env: model.env, settings: model.settings });
  await world.ok(['new', '-w', 'api', '--prompt', 'Draft it. [[run echo draft > work]] [[hold never]]', 'claude']);
  await until('the turn', () => model.holding.has('never'));
  const terminal = await world.dashboard();
  await terminal.sees('● working');
  await terminal.press('I');
  await terminal.sees(/api +○ idle[^]*Interrupted api/);

  await terminal.type('f\x0capi\r');
  await terminal.sees('already a session named "api"');
  await terminal.type('-b\r');
  await terminal.sees('Forked api as api-b.');
  assert.is(world.read(`${(await world.untilStatus('api-b', 'idle')).dir}/work`), 'draft\n');
  await terminal.type('2mgo on\r');
  assert.match((await model.untilTurn('go on')).prompts[0], 'Draft it.');

  await world.ok(['new', '-w', 'site', 'python3', '-um', 'http.server', '8000']);
  await world.untilLogs('site', 'Serving');
  await terminal.sees('3 site');
  await terminal.type('3oweb\r');
  await terminal.sees('that is not a port');
  await terminal.type('\x0c8000\r');
  const [address] = /http:\/\/localhost:\d+/.exec(await terminal.sees('Port 8000 of site is at'));
  assert.is(await world.sh(`curl -s ${address}/README.md`), 'A project.');

  await terminal.type('ax');
  await terminal.sees('Stopped 3 sessions');
  await terminal.press('P');
  await terminal.sees(/Prune these.*\n.*session +site +empty/);
  await terminal.press('y');
  await terminal.sees('Removed 1 session');
  assert.equal(await names(world), ['api', 'api-b']);
});

test('a failed check is shown and sent back, and one question covers the conflicts of a sync', async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "echo wanted $((6*7)); exit 3"\n' });
  const standIn = installStandIn(world, 'claude');
  const work = { api: 'echo api > README.md', web: 'echo web > README.md', docs: 'touch guide' };
  for (const [name, script] of Object.entries(work)) {
    await world.ok(['new', '-w', name, '--prompt', `[[run ${script}]]`, 'claude']);
    await world.ok(['wait', name]);
  }
  const terminal = await world.dashboard();
  await terminal.type('3T');
  await terminal.sees(/docs +○ idle .* failed[^]*docs fails its check with status 3/);
  await terminal.press('v');
  await terminal.sees('wanted 42');
  await terminal.press('Escape', 'b');
  await until('the output', () => standIn.prompts().some((prompt) => prompt.includes('wanted 42')));
  await world.ok(['wait', 'docs']);

  await commitFiles(world, { 'README.md': 'main\n' });
  await world.ok(['stop', 'web']);
  await terminal.type('aS');
  await terminal.sees(/2 sessions could not be synced.*\n.*api conflicts with main in README.md.*\n.*web conflicts/);
  const readme = async (name) => world.read(`${(await world.session(name)).dir}/README.md`);
  assert.equal([await readme('api'), await readme('docs')], ['api\n', 'main\n']);
  await terminal.press('m');
  await terminal.sees('Synced 1 session. Asked 2 sessions to mend a conflict.');
  await until(
    'both agents',
    () => standIn.prompts().filter((prompt) => prompt.includes('conflicts with')).length === 2,
  );
  assert.match(await readme('web'), '<<<<<<<');
});

test.run();
