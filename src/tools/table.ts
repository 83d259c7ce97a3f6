import { go } from './entries/go.ts';
import { gradle, java, maven } from './entries/java.ts';
import { asdf, conda, mise, sdkman, shimManager } from './entries/managers.ts';
import { bun, deno, node, npm, pnpm, testBrowsers, yarn } from './entries/node.ts';
import { pip, pipx, poetry, uv } from './entries/python.ts';
import { ruby } from './entries/ruby.ts';
import { rust } from './entries/rust.ts';
import { certificates, git, usualProxy } from './entries/system.ts';
import type { Tool } from './tool.ts';

export const tools: Record<string, Tool> = {
  ...{ certificates, usualProxy, git },
  ...{ asdf, conda, mise, sdkman },
  ...Object.fromEntries(['pyenv', 'rbenv', 'nodenv', 'goenv', 'jenv'].map((name) => [name, shimManager(name)])),
  ...{ node, pnpm, yarn, bun, npm, deno, testBrowsers },
  ...{ pip, uv, pipx, poetry },
  ...{ java, maven, gradle },
  ...{ rust, go, ruby },
  composer: { lockfiles: { 'composer.lock': 'composer install' } },
  mix: { lockfiles: { 'mix.lock': 'mix deps.get' } },
};
