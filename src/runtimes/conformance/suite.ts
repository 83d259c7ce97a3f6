import { tests } from '../../../fixtures/harness/index.ts';
import { cleanUp } from './clean-up.ts';
import { environment } from './environment.ts';
import { files } from './files.ts';
import { limits } from './limits.ts';
import { network } from './network.ts';
import { pipes } from './pipes.ts';
import { type Kind, Subject } from './subject.ts';
import { terminal } from './terminal.ts';

/** What every sandbox runtime must do, tried through the CLI. A new runtime needs only a test file that calls this. */
export function conformance(kind: Kind): void {
  const test = tests(`conformance of ${kind}`);
  const add = kind === 'bwrap-ordinary' ? test : test.asRoot;
  for (const topic of [files, environment, pipes, terminal, network, limits, cleanUp]) {
    topic(add, (settings) => Subject.create(kind, settings));
  }
  test.run();
}
