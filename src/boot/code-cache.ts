import { accessSync, constants, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** Set by the build: each bundle's name, with a hash of its content. */
declare const BUNDLES: Record<string, string>;

/**
 * Compiles a bundle from V8's code cache, since parsing would be a third of a launch and Node 20 keeps no cache of its
 * own. A command's cache holds only the functions that its first run used, so it loads sooner than the whole bundle's.
 *
 * A cache is code, so it lies in the package, which no sandbox can write. A user who cannot either gets what is there.
 */
export function compile(name: string, command?: string): Script {
  const filename = join(__dirname, 'lib', `${name}.js`);
  const source = readFileSync(filename, 'latin1');
  const parse = (cachedData?: Buffer): Script => new Script(source, { filename, cachedData });
  const file = cacheFile(name, command);
  const cached = read(file);
  if (cached) return parse(cached);
  if (!isPackageWritable()) return parse(read(cacheFile(name)));
  const script = command ? parse() : eagerly(parse);
  if (command) process.once('exit', (code) => code === 0 && save(file, script));
  else save(file, script);
  return script;
}

/** V8 takes a cache only from its own version with the same flags, and tells sources apart only by their length. */
function cacheFile(name: string, command = ''): string {
  const key = [name, command, BUNDLES[name], process.version, ...process.execArgv].join('-');
  return join(__dirname, 'cache', key.replace(/[^\w.-]/g, ''));
}

function eagerly(parse: () => Script): Script {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  const script = parse();
  setFlagsFromString('--lazy');
  return script;
}

function read(file: string): Buffer | undefined {
  return attempt(() => readFileSync(file));
}

function isPackageWritable(): boolean {
  return attempt(() => accessSync(__dirname, constants.W_OK) ?? true) ?? false;
}

function save(file: string, script: Script): void {
  attempt(() => {
    mkdirSync(dirname(file), { recursive: true });
    // V8 does not check a cache for damage, so a crash must not leave half of one.
    writeFileSync(`${file}.${process.pid}`, script.createCachedData(), { flush: true });
    renameSync(`${file}.${process.pid}`, file);
  });
}

/** Without a cache all works the same, only slower, so no failure here is worth a word. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
