import { build } from 'esbuild';
import { chmodSync, cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const common = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' } as const;

rmSync(dist, { recursive: true, force: true });

await Promise.all([
  // Split into chunks, so that each command loads only what it needs.
  build({
    ...common,
    entryPoints: { sandmux: 'src/cli/main.ts', window: 'src/cli/window.ts', supervisor: 'src/supervisor/main.ts' },
    outdir: dist,
    format: 'esm',
    splitting: true,
    minifyWhitespace: true,
    minifySyntax: true,
    external: ['blessed', 'node-pty'],
    // Its main entry loads its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    // write-file-atomic mixes it into the names of its temporary files.
    define: { __filename: 'import.meta.url' },
    // Bundled CommonJS packages still call `require` for Node's own modules.
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  }),
  // Each `NAME.main.ts` of `src/guest` runs apart from the package, so it is one self-contained file.
  build({
    ...common,
    entryPoints: readdirSync(join(root, 'src/guest'))
      .filter((file) => file.endsWith('.main.ts'))
      .map((file) => ({ in: `src/guest/${file}`, out: file.replace('.main.ts', '') })),
    outdir: join(dist, 'guest'),
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
  }),
]);

const imageFiles = join(root, 'src/image/files');
if (existsSync(imageFiles)) cpSync(imageFiles, join(dist, 'image'), { recursive: true });
chmodSync(join(dist, 'sandmux.js'), 0o755);
