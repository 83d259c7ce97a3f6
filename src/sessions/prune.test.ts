import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import type { SessionJson } from '../records/session.ts';
import type { Prunable } from './prune.ts';

const test = tests('prune');

test('it removes merged and empty stopped sessions, and none with work of its own', async () => {
  const world = new World();
  const work = {
    empty: 'true',
    merged: 'touch merged',
    'edited-since': 'touch landed',
    'squashed-by-hand': 'touch squashed; git add .; git commit -qm Work',
    'committed-since': 'touch first',
    uncommitted: 'touch open',
    committed: 'touch closed; git add .; git commit -qm Work',
    reverted: 'touch x; git add .; git commit -qm Work; git revert --no-edit HEAD',
    staged: 'echo x >> README.md; git add .; git show HEAD:README.md > README.md',
  };
  const dirs: Record<string, string> = {};
  const start = async ([name, script]: [string, string]): Promise<void> => {
    dirs[name] = (await world.json<SessionJson>(['new', '--json', '-w', name, 'cat'])).dir;
    await world.sh(script, { cwd: dirs[name] });
  };
  await Promise.all(Object.entries(work).map(start));
  await world.ok(['stop', '--all']);
  for (const name of ['merged', 'edited-since', 'committed-since']) await world.ok(['merge', name, '-m', name]);
  world.write(`${dirs['edited-since']}/later`, '');
  await world.sh('touch second; git add .; git commit -qm More', { cwd: dirs['committed-since'] });
  await world.sh('git merge -q --squash squashed-by-hand; git commit -qm Squashed');
  await world.ok(['new', '-w', 'running', 'cat']);
  const names = async (): Promise<string[]> =>
    (await world.json<SessionJson[]>(['list', '--json'])).map(({ name }) => name).sort();
  const all = await names();

  const planned = await world.json<Prunable[]>(['prune', '--dry-run', '--json']);
  assert.equal(planned.map(({ name, reason }) => `${name} is ${reason}`).sort(), [
    'empty is empty',
    'merged is merged',
    'squashed-by-hand is merged',
  ]);
  assert.equal(await names(), all);
  assert.equal(await world.json(['prune', '--json']), planned);
  assert.equal(await names(), [
    'committed',
    'committed-since',
    'edited-since',
    'reverted',
    'running',
    'staged',
    'uncommitted',
  ]);
});

test('a running reviewer keeps its author, and a stopped one goes with it', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const { dir } = await world.json<SessionJson>(['new', '--json', '-w', 'a', 'cat']);
  world.write(`${dir}/work`, '');
  await world.ok(['stop', 'a']);
  const reviewer = await world.ok(['review', 'a', '--agent', 'claude']);
  await world.ok(['wait', reviewer]);
  await world.ok(['merge', 'a', '-m', 'Work']);
  const pruned = async (): Promise<string[]> =>
    (await world.json<Prunable[]>(['prune', '--json'])).flatMap(({ kind, name }) => (kind === 'session' ? name : []));
  assert.equal(await pruned(), []);
  await world.ok(['stop', reviewer]);
  assert.equal(await pruned(), ['a', reviewer]);
});

test("a home's downloads and a kept result of setup go with their last session, and the rest of the home stays", async () => {
  const setup = 'mkdir -p deps ~/.cache/tool; touch deps/a ~/notes; ln -s ~/notes ~/.npm';
  const world = new World({ settings: `[sandbox]\nsetup = "${setup}"\nsetup_inputs = ["README.md"]\n` });
  await world.sh('echo deps > .gitignore; git add .; git commit -qm Ignore');
  await world.ok(['new', '-w', 'a', 'cat']);
  await world.ok(['wait', 'a']);
  assert.equal(await world.json(['prune', '--json']), []);
  await world.ok(['stop', 'a']);
  assert.match(
    await world.ok(['prune']),
    /^removed a +empty\nremoved \S+setup-results\S+ .*\nremoved \S+home\/\.cache .*$/,
  );
  assert.is(
    await world.sh(`cd ${world.dataDir}/homes/*/home; ls -d .cache* .npm notes 2>/dev/null || true`),
    '.npm\nnotes',
  );
  assert.match((await world.sandmux(['prune'])).stderr, 'nothing to prune');
});

test.run();
