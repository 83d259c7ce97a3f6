import { compile } from './code-cache.ts';

/** Set by the build: the bundles that are libraries, by the name that the code imports. */
declare const LIBRARIES: Record<string, string>;

const loaded = new Map<string, unknown>();

/** Runs a bundle, once, and returns what it exports. */
export function loadBundle(name: string, command?: string): unknown {
  if (!loaded.has(name)) {
    const exported = { exports: {} };
    const run = compile(name, command).runInThisContext() as (...scope: unknown[]) => void;
    run(exported, exported.exports, requireFromBundle, __filename);
    loaded.set(name, exported.exports);
  }
  return loaded.get(name);
}

/** Fills the cache for a bundle and the libraries, for users who may not write to the package. */
export function warmBundle(name: string): void {
  for (const bundle of [name, ...Object.values(LIBRARIES)]) compile(bundle);
}

function requireFromBundle(id: string): unknown {
  return LIBRARIES[id] ? loadBundle(LIBRARIES[id]) : module.require(id);
}
