import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../src/base/paths.ts';
import { isolate } from './test-runner/isolate.ts';

const BLOCK = /(?<=<!-- dashboard -->)[^]*(?=<!-- \/dashboard -->)/;
const readme = join(packageRoot, 'README.md');

const { output, ok } = await isolate(join(packageRoot, 'scripts/screenshot/scene.ts'), 300_000);
if (!ok) throw new Error(`The dashboard could not be captured:\n${output}`);
console.log(output);
const text = readFileSync(readme, 'utf8');
if (!BLOCK.test(text)) throw new Error('README.md needs the lines <!-- dashboard --> and <!-- /dashboard -->.');
writeFileSync(
  readme,
  text.replace(BLOCK, () => `\n\n\`\`\`text\n${output.trimEnd()}\n\`\`\`\n\n`),
);
