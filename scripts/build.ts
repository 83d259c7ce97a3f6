import { build, type BuildOptions, type BuildResult } from 'esbuild';
import { execaSync } from 'execa';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SHIPPED } from '../src/agents/shipped.ts';
import { SUPERVISOR_FLAGS } from '../src/boot/flags.ts';
import { readShipped } from '../src/config/files.ts';
import { packLayer, shippedLayer } from '../src/config/shipped.ts';
import { thirdPartyNotices } from './notices.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

const PROGRAMS = { sandmux: 'src/cli/main.ts', window: 'src/cli/window.ts', supervisor: 'src/supervisor/entry.ts' };
/** The program `sandmux` loads `run` for that one command. */
const OWN_BUNDLES = { ...PROGRAMS, run: 'src/cli/launch/run.main.ts' };

/** Large libraries that most commands do without. Each is a bundle of its own, loaded when it is first used. */
const LIBRARIES = {
  execa: 'execa',
  '@xterm/headless': 'xterm',
  '@decimalturn/toml-patch': 'toml-patch',
  yaml: 'yaml',
  re2js: 're2js',
  asn1js: 'asn1js',
  'fast-xml-parser': 'xml',
};

const common: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  logLevel: 'warning',
  metafile: true,
};

rmSync(dist, { recursive: true, force: true });
const builds = await Promise.all([
  buildBundles(OWN_BUNDLES, ['blessed', 'node-pty', ...Object.keys(LIBRARIES)]),
  buildBundles(Object.fromEntries(Object.entries(LIBRARIES).map(([id, name]) => [name, id])), []),
  buildGuests(),
  buildPodPrograms(),
  build({ ...common, entryPoints: ['src/usage/prices.main.ts'], outfile: join(dist, 'prices.js'), minify: true }),
]);
for (const name of readdirSync(join(dist, 'lib'))) makeAscii(join(dist, 'lib', name));
await buildPrograms();
const metafiles = builds.flatMap(({ metafile }) => metafile ?? []);
writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(root, metafiles));
cpSync(join(root, 'src/image/files'), join(dist, 'image'), { recursive: true });
// CommonJS starts some milliseconds sooner, and only it can be given a code cache.
writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n');
for (const name of Object.keys(OWN_BUNDLES)) {
  const flags = name === 'supervisor' ? SUPERVISOR_FLAGS : [];
  const call = name in PROGRAMS ? [join(dist, `${name}.js`)] : [join(dist, 'sandmux.js'), name];
  execaSync(process.execPath, [...flags, ...call], {
    env: { SANDMUX_WARM_CACHE: '1' },
    extendEnv: false,
  });
}

/** Each bundle is one function, which `src/boot` compiles and calls. Its modules are set up only when imported. */
function buildBundles(entryPoints: Record<string, string>, external: string[]): Promise<BuildResult> {
  return build({
    ...common,
    entryPoints,
    external,
    outdir: join(dist, 'lib'),
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: 'none',
    // Its main entry loads its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    supported: { 'dynamic-import': false },
    define: {
      'import.meta.url': 'programUrl',
      SHIPPED_AGENTS: JSON.stringify(JSON.stringify(SHIPPED)),
      SHIPPED_LAYER: JSON.stringify(packLayer(shippedLayer(readShipped()))),
    },
    banner: {
      js: '(function (module, exports, require, __filename) { "use strict"; const programUrl = require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: '})' },
  });
}

/** esbuild leaves other characters in regular expressions, and one of them doubles what V8 needs to hold the source. */
function makeAscii(file: string): void {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\x80-\uffff]/g, escape));
}

/** Each `NAME.main.ts` of `src/guest` runs apart from the package, so it is one self-contained file. */
function buildGuests(): Promise<BuildResult> {
  const files = readdirSync(join(root, 'src/guest')).filter((file) => file.endsWith('.main.ts'));
  return build({
    ...common,
    entryPoints: files.map((file) => ({ in: `src/guest/${file}`, out: file.replace('.main.ts', '') })),
    outdir: join(dist, 'guest'),
    outExtension: { '.js': '.cjs' },
  });
}

/** The guest of a pod's agent container, and the client that reaches it. Both run from the package. */
function buildPodPrograms(): Promise<BuildResult> {
  return build({
    ...common,
    entryPoints: { guest: 'src/runtimes/pod/guest.main.ts', client: 'src/runtimes/pod/client.main.ts' },
    external: ['node-pty'],
    outdir: join(dist, 'pod'),
    outExtension: { '.js': '.cjs' },
    // base/paths.ts reads it as it loads.
    define: { 'import.meta.url': 'programUrl' },
    banner: { js: '"use strict"; const programUrl = require("node:url").pathToFileURL(__filename).href;' },
  });
}

async function buildPrograms(): Promise<void> {
  const hashes = [...Object.keys(OWN_BUNDLES), ...Object.values(LIBRARIES)].map((name) => {
    const content = readFileSync(join(dist, 'lib', `${name}.js`));
    return [name, createHash('sha256').update(content).digest('hex').slice(0, 12)];
  });
  const define = { BUNDLES: JSON.stringify(Object.fromEntries(hashes)), LIBRARIES: JSON.stringify(LIBRARIES) };
  for (const name of Object.keys(PROGRAMS)) {
    const outfile = join(dist, `${name}.js`);
    await build({
      ...common,
      entryPoints: ['src/boot/main.ts'],
      outfile,
      define: { ...define, BUNDLE: JSON.stringify(name) },
      banner: { js: '#!/usr/bin/env node' },
    });
    chmodSync(outfile, 0o755);
  }
}
