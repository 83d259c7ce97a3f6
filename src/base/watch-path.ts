import { type FSWatcher, watch } from 'node:fs';

const POLL_MS = 1000;

/**
 * Tells of changes to a file, or to the entries of a folder, until the returned function is called. Where the user's
 * file watches are used up, or this one fails later, it reports `null` each second: anything may have changed. Unless
 * it is `persistent`, it does not keep the process alive.
 */
export function watchPath(
  path: string,
  listener: (name: string | null) => void,
  { persistent = false } = {},
): () => void {
  let watcher: FSWatcher | undefined;
  let timer: NodeJS.Timeout | undefined;
  const pollInstead = (): void => {
    timer ??= setInterval(listener, POLL_MS, null);
    if (!persistent) timer.unref();
  };
  try {
    watcher = watch(path, { persistent }, (_event, name) => listener(name)).on('error', pollInstead);
  } catch {
    pollInstead();
  }
  return () => {
    watcher?.close();
    clearInterval(timer);
  };
}
