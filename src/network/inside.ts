import { distFile, realPath } from '../base/paths.ts';
import { OWN_HOSTS, PROXY_PORT_VARIABLE } from '../guest/proxy-names.ts';
import type { Mount } from '../runtimes/runtime.ts';

/** Unusual, so that it is not the one that a test server inside wants. */
const USUAL_PROXY_PORT = 23128;
const HELPERS = '/run/sandmux-network';

export function chooseProxyPort(taken: number[]): number {
  let port = USUAL_PROXY_PORT;
  while (taken.includes(port)) port += 1;
  return port;
}

/** The variables that lead programs in a sandbox to its proxy. `env` is what the sandbox has so far. */
export function proxyVariables(port: number, env: Record<string, string>): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const usual = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: OWN_HOSTS.join() };
  return {
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value])),
    [PROXY_PORT_VARIABLE]: String(port),
    NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --require ${HELPERS}/fetch-proxy.cjs`.trim(),
    GIT_SSH_COMMAND: `${env.GIT_SSH_COMMAND ?? 'ssh'} -o ProxyCommand='node ${HELPERS}/connect.cjs %h %p'`,
  };
}

/** The two scripts that those variables name. */
export function helperMounts(): Mount[] {
  return ['fetch-proxy.cjs', 'connect.cjs'].map((name) => ({
    source: realPath(distFile(`guest/${name}`)),
    target: `${HELPERS}/${name}`,
    writable: false,
  }));
}
