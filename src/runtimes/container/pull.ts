import { SandmuxError } from '../../base/errors.ts';
import { OFFICIAL_IMAGE } from '../../image/name.ts';
import type { Client } from './engine.ts';
import { lastError } from './problem.ts';

/** Fetches an image that the engine does not have, and reports each line of its progress. */
export async function pullImage(
  { engine, file, env }: Client,
  image: string,
  report: (line: string) => void,
): Promise<void> {
  if (image === OFFICIAL_IMAGE) {
    throw new SandmuxError(
      `${engine.title} does not have the official image yet`,
      `Build it with: sandmux image build --runtime ${engine.name}`,
    );
  }
  // This is how a name says that it is from no registry.
  if (image.startsWith('localhost/')) {
    throw new SandmuxError(`${engine.title} has no image ${image}`, 'Build it, or mend the `image` setting.');
  }
  report(`pulling ${image}`);
  const { run } = await import('../../base/run.ts');
  const pull = run(file, ['pull', '--', image], { env, all: true });
  let last = '';
  for await (const line of pull.iterable({ from: 'all' })) {
    last = line || last;
    if (line && !/^Error\b/.test(line)) report(line);
  }
  if (!(await pull).failed) return;
  throw new SandmuxError(
    `${engine.title} has no image ${image}, and could not pull it: ${lastError(last)}`,
    `Check the \`image\` setting. A private registry needs \`${engine.name} login\` first.`,
  );
}
