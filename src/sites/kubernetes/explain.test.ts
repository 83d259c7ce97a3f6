import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { Kubectl } from './kubectl.ts';
import type { ClusterEvent, Job, Pod } from './objects.ts';
import { obstacleIn } from './obstacles.ts';

const test = tests("what a cluster's words mean");

test('a context that does not exist points to its setting', () => {
  const kubectl = new Kubectl({ name: 'work', env: {}, setting: { kubernetes: 'typo' } });
  for (const words of ['context "typo" does not exist', 'cannot locate context typo']) {
    const { message, cure } = kubectl.failure(`error: ${words}\n`);
    assert.is(message, `work is unreachable: ${words}`);
    assert.match(cure ?? '', /get-contexts.*sites\.work\.kubernetes/);
  }
});

test('a namespace that does not exist points to its setting, and not to the roles', () => {
  const world = new World({ git: false });
  world.program('kubectl', '');
  const kubectl = new Kubectl({ name: 'work', env: world.env, setting: { kubernetes: 'work', namespace: 'typo' } });
  const { cure } = kubectl.failure('Error from server (NotFound): namespaces "typo" not found\n');
  assert.match(cure ?? '', /create namespace typo.*sites\.work\.namespace/);
});

test("the scheduler's complaint is not shown once the pod has a node", () => {
  const pod = { metadata: { uid: 'pod' }, status: { conditions: [{ type: 'PodScheduled', status: 'True' }] } } as Pod;
  const textAfter = (reason: string): string => {
    const event = { involvedObject: { uid: 'pod' }, reason, message: 'its words' } as ClusterEvent;
    return obstacleIn({ job: {} as Job, pod, events: [event] }, 'work').text;
  };
  assert.equal(['FailedScheduling', 'FailedMount'].map(textAfter), ['starting the pod', 'its words']);
});

test.run();
