import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError, UsageError } from '../../base/errors.ts';
import { buildImage } from '../../image/build.ts';
import { OFFICIAL_IMAGE } from '../../image/name.ts';
import { type Engine, ENGINES, findClient } from '../../runtimes/container/engine.ts';
import { engineProblem } from '../../runtimes/container/problem.ts';
import { type JsonOption, note, report } from '../output.ts';

interface Options extends JsonOption {
  base?: string;
  runtime: string;
}

export async function imageBuild(options: Options, env: Env): Promise<void> {
  const engine = await chooseEngine(options.runtime.toLowerCase(), env);
  note(`building ${OFFICIAL_IMAGE} with ${engine.title}`);
  await buildImage(findClient(engine, env).file, env, options.base);
  report(options, { image: OFFICIAL_IMAGE, runtime: engine.name }, () => OFFICIAL_IMAGE);
}

async function chooseEngine(name: string, env: Env): Promise<Engine> {
  const candidates = Object.values(ENGINES).filter((engine) => name === 'auto' || engine.name === name);
  if (candidates.length === 0) {
    throw new UsageError(`the runtime "${name}" has no images`, 'The choices are podman, docker and auto.');
  }
  const problems: SandmuxError[] = [];
  for (const engine of candidates) {
    const problem = await engineProblem(engine, env);
    if (!problem) return engine;
    if (name !== 'auto') throw problem;
    problems.push(problem);
  }
  throw new SandmuxError('neither Podman nor Docker works here', problems.map(describeError).join('\n'));
}
