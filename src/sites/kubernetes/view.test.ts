import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { initialState } from '../../records/session.ts';
import { type Snapshot, snapshotSchema } from '../snapshot.ts';
import { ANNOTATIONS, type Hold, type Job } from './objects.ts';
import { snapshotOn } from './view.ts';

const test = tests('a session as its Job shows it');
const since = '2030-01-01T00:00:00.000Z';
const WORKING = { status: 'working', launched: true } as const;

interface Given {
  state?: Partial<Snapshot['state']>;
  hold?: Hold;
  status?: Job['status'];
  suspend?: boolean;
  hadPod?: boolean;
}

function shown({ state, hold, status, suspend, hadPod = false }: Given): Snapshot {
  const snapshot = state && { id: 'another', state: { ...initialState(), ...state } };
  const annotations = {
    [ANNOTATIONS.published]: JSON.stringify({ at: 7, snapshot }),
    [ANNOTATIONS.hold]: JSON.stringify(hold ?? null),
  };
  const job = { metadata: { name: '', labels: { 'sandmux/session': 'abc' }, annotations }, spec: { suspend }, status };
  return snapshotSchema.parse(snapshotOn(job, hadPod));
}

test('a pod speaks only for the session of its own Job', () => {
  const { id, at, state } = shown({ state: WORKING, status: { ready: 1 }, hadPod: true });
  assert.equal([id, at, state.status], ['abc', 7, 'working']);
});

test('one whose pod was lost without a word does not look at work, and a new pod is not taken for lost', () => {
  const { state, at } = shown({ state: WORKING, status: { active: 1 }, hadPod: true });
  assert.equal([state.status, state.launched, at], ['starting', undefined, undefined]);
  assert.match(state.progress, 'its pod is lost');
  assert.is(shown({ state: WORKING, status: { active: 1 } }).state.status, 'working');
});

test('a queued one is due when it gets what it has waited for', () => {
  const isDue = (hasPod: boolean, status: Job['status']): boolean | undefined =>
    shown({ hold: { why: 'queued', since, reason: 'full', hasPod }, status }).state.interrupted;
  assert.equal([isDue(false, {}), isDue(false, { active: 1 })], [undefined, true]);
  assert.equal([isDue(true, { active: 1 }), isDue(true, { active: 1, ready: 1 })], [undefined, true]);
});

test('a stop outranks a hibernation and an eviction, and keeps an exit code', () => {
  const stop = { hold: { why: 'stopped', since }, suspend: true } as const;
  for (const state of [
    { status: 'idle', hibernated: { at: since } },
    { status: 'stopped', interrupted: true },
  ] as const) {
    const { status, hibernated, interrupted } = shown({ ...stop, state }).state;
    assert.equal([status, hibernated, interrupted], ['stopped', undefined, undefined]);
  }
  assert.is(shown({ ...stop, state: { status: 'failed', exitCode: 3 } }).state.exitCode, 3);
});

test.run();
