import { userCertificateFiles } from '../../git/core/config-paths.ts';
import type { Tool } from '../tool.ts';

const CERTIFICATE_VARIABLES = /^(SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS|AWS)_CA_BUNDLE|GIT_SSL_CAINFO)$/;

export const certificates: Tool = {
  places: [{ roots: ['$SSL_CERT_DIR'], shown: ['.'] }],
  machineVariables: /^SSL_CERT_DIR$/,
  settings: { variables: CERTIFICATE_VARIABLES, certificate: CERTIFICATE_VARIABLES },
};

/** What curl and most other clients read. Under an open network, the user's own proxy comes along. */
export const usualProxy: Tool = {
  settings: { variables: /^(https?|all|no)_proxy$/i, uncarried: ['.netrc'] },
  proxy: ({ url, direct }) => {
    const usual = Object.entries({ http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: direct.join() });
    return Object.fromEntries([...usual, ...usual.map(([name, value]) => [name.toUpperCase(), value] as const)]);
  },
};

/** Its settings depend on the repository, through `includeIf`, so `src/git` reads them. */
export const git: Tool = {
  probes: ['git --version', 'git lfs version'],
  settings: { certificateFiles: userCertificateFiles },
  proxy: ({ helpers }, env) => ({
    GIT_SSH_COMMAND: `${env.GIT_SSH_COMMAND ?? 'ssh'} -o ProxyCommand='node ${helpers}/connect.cjs %h %p'`,
  }),
};
