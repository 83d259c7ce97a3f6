import { yaml } from '../formats.ts';
import type { Tool } from '../tool.ts';

export const ruby: Tool = {
  probes: ['ruby --version', 'bundle --version'],
  lockfiles: { 'Gemfile.lock': 'bundle install' },
  places: [
    { roots: ['$rvm_path', '.rvm'], shown: ['rubies', 'gems', 'wrappers', 'environments', 'bin', 'scripts', 'lib'] },
    { roots: ['.rubies'], shown: ['*'] },
    { roots: ['.gem'], shown: ['ruby'] },
    { roots: ['.local/share/gem'], shown: ['ruby'] },
    { roots: ['$GEM_HOME'], shown: ['gems', 'specifications', 'extensions', 'bin'] },
  ],
  versionFiles: ['.ruby-version'],
  settings: {
    files: [
      { path: '.gemrc', format: yaml },
      { path: '.bundle/config', format: yaml },
    ],
    registry: /^(:sources|BUNDLE_MIRROR__.*)$/,
    hostSet: '@rubygems',
    certificate: /ssl_ca_cert$/i,
    // Bundler keeps a source's password under the name of its host.
    secret: /^BUNDLE_(?!BUILD__|GEM__)(.*__|HTTPS?:|LOCALHOST)/,
    hostOnly: /^(gemhome|gempath|BUNDLE_LOCAL__.*)$/,
  },
  // A path that ends in a colon goes on with Ruby's usual folders.
  writes: ({ env, prefix, hasHostPrograms }) => {
    const users = hasHostPrograms ? [env.GEM_HOME, env.GEM_PATH].filter(Boolean) : [];
    return {
      env: { GEM_HOME: `${prefix}/gems`, ...(users.length > 0 && { GEM_PATH: `${users.join(':')}:` }) },
      path: [`${prefix}/gems/bin`],
    };
  },
};
