import { userCertificateFiles } from '../../git/core/config-paths.ts';
import type { Tool } from '../tool.ts';

const BUNDLE_VARIABLES = ['SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE', 'AWS_CA_BUNDLE', 'GIT_SSL_CAINFO'];
const ADDING_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'CODEX_CA_CERTIFICATE'];
const CERTIFICATE_VARIABLES = new RegExp(`^(${[...BUNDLE_VARIABLES, ...ADDING_VARIABLES].join('|')})$`);

export const certificates: Tool = {
  places: [{ roots: ['$SSL_CERT_DIR'], shown: ['.'] }],
  machineVariables: /^SSL_CERT_DIR$/,
  settings: { variables: CERTIFICATE_VARIABLES, certificate: CERTIFICATE_VARIABLES },
  trust: ({ bundle, added }) =>
    Object.fromEntries([
      ...BUNDLE_VARIABLES.map((name) => [name, bundle]),
      ...ADDING_VARIABLES.map((name) => [name, added]),
    ]),
};

/** What curl and most other clients read. Under an open network, the user's own proxy comes along. */
export const usualProxy: Tool = {
  settings: { variables: /^(https?|all|no)_proxy$/i, uncarried: ['.netrc'] },
  proxy: ({ url, direct }) => usualProxyVariables(url, direct),
};

export function usualProxyVariables(url: string, direct: string[]): Record<string, string> {
  const usual = Object.entries({ http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: direct.join() });
  return Object.fromEntries([...usual, ...usual.map(([name, value]) => [name.toUpperCase(), value] as const)]);
}

/** Its settings depend on the repository, through `includeIf`, so `src/git` reads them. */
export const git: Tool = {
  probes: ['git --version', 'git lfs version'],
  settings: { certificateFiles: userCertificateFiles },
  proxy: ({ helpers }, env) => ({
    GIT_SSH_COMMAND: `${env.GIT_SSH_COMMAND ?? 'ssh'} -o ProxyCommand='node ${helpers}/connect.cjs %h %p'`,
  }),
  lend: (variable, urls, env) => {
    const first = Number(env.GIT_CONFIG_COUNT ?? 0);
    const helper = `!f() { echo username=x-access-token; echo "password=$${variable}"; }; f`;
    const settings = urls.flatMap((url, index) => [
      [`GIT_CONFIG_KEY_${first + index}`, `credential.${url}.helper`],
      [`GIT_CONFIG_VALUE_${first + index}`, helper],
    ]);
    return Object.fromEntries([...settings, ['GIT_CONFIG_COUNT', `${first + urls.length}`]]);
  },
};
