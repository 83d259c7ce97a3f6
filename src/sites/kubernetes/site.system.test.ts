import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { addClusterSite, type ClusterSite } from '../../../fixtures/cluster/index.ts';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { stateOf, turn } from '../../../fixtures/hibernation.ts';
import { FAKE_KEYS } from '../../../fixtures/model-server/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';
import type { SessionJson } from '../../records/session.ts';

const test = tests('a Kubernetes site');
const NEW = ['new', '--on', 'cluster'];

function laptop(): World {
  const world = new World({ env: { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY } });
  installStandIn(world, 'claude');
  return world;
}

async function refusal(world: World, args: string[]): Promise<string> {
  const { code, stdout, stderr } = await world.sandmux(args);
  assert.is(code, 1, stderr);
  return stderr + stdout;
}

function startAgent(world: World, name: string, prompt = ''): Promise<SessionJson> {
  return world.json([...NEW, '--json', '-n', name, '--prompt', `[[save ${name}]]${prompt}`, 'claude']);
}

async function untilNo(site: ClusterSite, kinds: string, id?: string): Promise<void> {
  const chosen = ['-l', id ? `sandmux/session=${id}` : 'sandmux/session'];
  await site.kubectl(['wait', '--for=delete', '--timeout=60s', kinds, ...chosen]);
  assert.is(await site.kubectl(['get', kinds, '-o=name', ...chosen]), '');
}

test.asRoot('with the least roles, a session sleeps without a pod, wakes, waits for room and ends', async () => {
  const world = laptop();
  const site = await addClusterSite(world, { user: 'restricted', setUp: false });
  assert.match(await refusal(world, [...NEW, 'sh']), /"developer" cannot list resource "jobs"[^]*site setup cluster/);
  assert.match(await refusal(world, ['site', 'setup', '--apply']), /cannot patch resource[^]*an administrator/);
  const printed = await world.sandmux(['site', 'setup']);
  assert.match(printed.stderr, /developer may not create, get, list, watch, patch, delete jobs/);
  await site.kubectl(['apply', '-f', '-'], printed.stdout);
  assert.is((await world.json(['site', 'setup', '--json'])).ok, true);
  await site.kubectl(['create', 'quota', 'one', '--hard=pods=1']);

  const api = await startAgent(world, 'api', '[[run echo kept >note]]');
  assert.is(await world.ok(['wait', 'api']), 'idle');
  assert.match(await world.ok(['site', 'list']), /cluster +kubernetes cluster\/agents-\d+ +1 +reachable/);
  const web = await startAgent(world, 'web');
  assert.equal([web.queued, web.runtime], [true, 'pod']);
  assert.match(await world.ok(['list']), /web .*exceeded quota: one.*queued/);
  await world.ok(['send', 'web', 'second']);

  // No command is waiting when the room comes.
  await world.ok(['hibernate', 'api']);
  await until('both prompts of web', () => site.standIn.prompts().includes('second'));
  assert.equal(
    site.standIn.prompts().filter((text) => !text.includes('api')),
    ['[[save web]]', 'second'],
  );
  assert.is((await world.session('api'))?.hibernated, true);

  // Its end, and the pod's, need no laptop.
  await world.ok(['send', 'web', '[[work 1500]][[exit 0]]']);
  site.link.cut();
  await untilNo(site, 'pods');
  site.link.restore();
  await world.untilStatus('web', 'stopped');

  await turn(world, '[[run cat note]]');
  assert.match(await world.logs('api'), /^kept$/m);
  const resumes = (): number =>
    site.standIn.events('start').filter(({ args }) => args?.join().includes('--resume=')).length;
  assert.is(resumes(), 1);

  // A turn outlasts the API server, and one that loses its pod does not look finished.
  const untilGo = '[[run until test -e go; do sleep 0.1; done; rm go]]';
  const times = (prompt: string): number => site.standIn.prompts().filter((text) => text === prompt).length;
  await world.ok(['send', 'api', untilGo]);
  await world.untilStatus('api', 'working');
  await site.cluster.stopApiServer();
  await until('the loss to show', () => stateOf(world, api.id).unreachable);
  assert.match(await refusal(world, ['send', 'api', 'too early']), 'the prompt was not sent');
  await site.cluster.startApiServer();
  await until('the link to be back', () => !stateOf(world, api.id).unreachable);
  await world.ok(['shell', 'api', 'touch', 'go']);
  assert.is(await world.ok(['wait', 'api']), 'idle');
  assert.equal([times(untilGo), times('too early'), resumes()], [1, 0, 1]);

  await world.ok(['send', 'api', untilGo]);
  await world.untilStatus('api', 'working');
  await site.kubectl(['delete', 'pods', '--all', '--wait=false']);
  await until('the eviction to show', () => stateOf(world, api.id).status === 'starting');
  assert.match(await refusal(world, ['wait', 'api']), 'waiting');
  await turn(world, '[[run cat note]]');
  assert.match(await world.logs('api'), /^kept$/m);
  assert.equal([times(untilGo), resumes()], [2, 2]);
  // The command after a stop must not meet a pod that is being deleted.
  await world.ok(['stop', 'api']);
  assert.is(await site.kubectl(['get', 'job', `sandmux-${api.id}`, '-o=jsonpath={.spec.suspend}']), 'false');
  assert.match(await world.logs('api'), /^kept$/m);
  await untilNo(site, 'pods');
  assert.match(await world.logs('web'), '[[exit 0]]');
  assert.is((await world.session('web'))?.status, 'stopped');
  await world.ok(['rm', 'web']);
  await untilNo(site, 'jobs,pvc,pods', web.id);
});

test.asRoot("a pod that cannot start gives the cluster's reason, and leaves nothing", async () => {
  const attempt = async (prepare: (world: World, site: ClusterSite) => Promise<unknown>, expected: RegExp) => {
    const world = laptop();
    const site = await inTurn(() => addClusterSite(world, { volumes: 1 }));
    await prepare(world, site);
    assert.match(await refusal(world, [...NEW, 'sh']), expected);
    assert.equal(await world.json(['list', '--json']), []);
    await untilNo(site, 'jobs,pvc');
  };
  let line: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => (line = line.then(work)) as Promise<T>;
  const set = (key: string, value: string) => (world: World) =>
    world.ok(['config', 'set', `sites.cluster.${key}`, value]);
  const baseline = async (world: World, site: ClusterSite): Promise<void> => {
    await site.kubectl(['label', 'namespace', site.namespace, 'pod-security.kubernetes.io/enforce=baseline']);
    assert.match((await world.sandmux(['site', 'setup'])).stderr, 'enforces the baseline pod standard');
  };
  await Promise.all([
    attempt(set('storage_class', 'none'), /claim is not bound: storageclass.* "none" not found\n.*storage_class/),
    attempt(set('image', '127.0.0.1:1/sandmux:1'), /image cannot be pulled: .*127\.0\.0\.1:1/),
    attempt(baseline, /refused: violates PodSecurity "baseline:latest".*NET_ADMIN/),
    attempt((_, site) => site.kubectl(['delete', 'rolebinding', 'sandmux-supervisor']), /cannot report.*cannot patch/),
  ]);
});

test.asRoot('of two laptops one waits for a node and one loses contact, and each prunes only its own', async () => {
  const [world, other] = [laptop(), laptop()];
  const site = await addClusterSite(world);
  await addClusterSite(other, { setUp: false, volumes: 0 });
  // This one has the namespace from its context, and a link that was watching another.
  await other.ok(['site', 'list']);
  await other.ok(['config', 'unset', 'sites.cluster.namespace']);
  await other.sh(`kubectl config set-context cluster --namespace ${site.namespace}`);
  const { id } = await startAgent(world, 'api');
  site.link.freeze();
  await site.kubectl(['cordon', '--selector', 'kubernetes.io/hostname']);
  const { stderr } = await other.sandmux([...NEW, '-n', 'late', 'sh']);
  assert.match(stderr, /late is queued, .*no node takes the pod: 0\/1 nodes are available/);
  await site.kubectl(['uncordon', '--selector', 'kubernetes.io/hostname']);
  await until('the silence to be noticed', () => stateOf(world, id).unreachable);
  site.link.restore();
  await other.untilStatus('late', 'idle');

  assert.equal(await other.json(['prune', '--volumes', '--json']), []);
  assert.equal(await world.json(['prune', '--volumes', '--json']), []);

  rmSync(join(world.stateDir, `sessions/${id}.json`));
  const kept = await world.sandmux(['prune']);
  assert.match(kept.stderr, `cluster/sandmux-${id} belongs to no session here, and may hold work`);
  assert.match(await world.ok(['prune', '--volumes', '--dry-run']), `would remove cluster/sandmux-${id}`);
  assert.is((await site.get('jobs,pvc')).length, 4);
  await world.ok(['prune', '--volumes']);
  await untilNo(site, 'jobs,pvc', id);
  assert.is((await site.get('jobs,pvc')).length, 2);
});

test.run();
