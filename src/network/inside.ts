import type { Mount } from '../base/mounts.ts';
import { distFile, realPath } from '../base/paths.ts';
import { OWN_HOSTS, PROXY_PORT_VARIABLE, USUAL_PROXY_PORT } from '../guest/proxy-names.ts';
import { tools } from '../tools/table.ts';

const HELPERS = '/run/sandmux-network';

export function chooseProxyPort(taken: number[]): number {
  let port = USUAL_PROXY_PORT;
  while (taken.includes(port)) port += 1;
  return port;
}

/** The variables that lead programs in a sandbox to its proxy. `env` is what the sandbox has so far. */
export function proxyVariables(port: number, env: Record<string, string>): Record<string, string> {
  const host = '127.0.0.1';
  const proxy = { host, port, url: `http://${host}:${port}`, direct: OWN_HOSTS, helpers: HELPERS };
  const own = Object.values(tools).flatMap((tool) => Object.entries(tool.proxy?.(proxy, env) ?? {}));
  return { ...Object.fromEntries(own), [PROXY_PORT_VARIABLE]: String(port) };
}

/** The two scripts that those variables name. */
export function helperMounts(): Mount[] {
  return ['node-proxy.cjs', 'connect.cjs'].map((name) => ({
    source: realPath(distFile(`guest/${name}`)),
    target: `${HELPERS}/${name}`,
    writable: false,
  }));
}
