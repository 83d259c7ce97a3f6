import { IMAGE_USER, OFFICIAL_IMAGE } from '../../image/name.ts';
import type { Runtime } from '../runtime.ts';
import { TRAITS } from '../traits.ts';
import { callEngine, type Engine, ENGINES, findClient } from './engine.ts';
import { engineProblem } from './problem.ts';
import { sweepContainers } from './removal.ts';
import { startContainer } from './sandbox.ts';

export const podman = containerRuntime(ENGINES.podman);
export const docker = containerRuntime(ENGINES.docker);

function containerRuntime(engine: Engine): Runtime {
  return {
    name: engine.name,
    traits: TRAITS[engine.name],
    requires: { command: engine.name, title: engine.title, oldest: engine.oldest },
    hasImage: async (image, env) =>
      (await callEngine(findClient(engine, env), ['image', 'inspect', '--format=.', '--', image])).ok,
    problem: (env, options) => engineProblem(engine, env, options?.quick),
    home: () => IMAGE_USER.home,
    complete: async (spec) => ({ image: spec.image ?? OFFICIAL_IMAGE }),
    start: (spec, options) => startContainer(engine, spec, options),
    sweep: ({ id }, env) => sweepContainers(engine, id, env),
  };
}
