import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** Set by the build: each bundle's name, with a hash of its content. */
declare const BUNDLES: Record<string, string>;
/** Set by the build: the bundles that are libraries, by the name that the code imports. */
declare const LIBRARIES: Record<string, string>;

const loaded = new Map<string, unknown>();

/**
 * Runs a bundle from V8's code cache, which takes a third of the time that parsing it would. Node 20 has no such cache
 * of its own.
 */
export function loadBundle(name: string): unknown {
  if (!loaded.has(name)) {
    const exported = { exports: {} };
    const run = compile(name).runInThisContext() as (...scope: unknown[]) => void;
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

function compile(name: string): Script {
  const filename = join(__dirname, 'lib', `${name}.js`);
  const source = readFileSync(filename, 'utf8');
  // V8 takes a cache only from its own version with the same flags, and tells sources apart only by their length.
  const key = [name, BUNDLES[name], process.version, ...process.execArgv].join('').replace(/[^\w.-]/g, '');
  const cacheFile = join(__dirname, 'cache', key);
  try {
    return new Script(source, { filename, cachedData: readFileSync(cacheFile) });
  } catch {
    return compileIntoCache(source, filename, cacheFile) ?? new Script(source, { filename });
  }
}

/** The cache is code, so it lies in the package, which no sandbox can write. Where the user cannot either, there is none. */
function compileIntoCache(source: string, filename: string, cacheFile: string): Script | undefined {
  const temporary = `${cacheFile}.${process.pid}`;
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    writeFileSync(temporary, '');
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    setFlagsFromString('--no-lazy');
    const script = new Script(source, { filename });
    setFlagsFromString('--lazy');
    writeFileSync(temporary, script.createCachedData());
    renameSync(temporary, cacheFile);
    return script;
  } catch {
    return undefined;
  }
}
