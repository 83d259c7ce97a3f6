import { toml } from '../formats.ts';
import type { Tool } from '../tool.ts';

export const rust: Tool = {
  probes: ['cargo --version', 'rustc --version'],
  lockfiles: { 'Cargo.lock': 'cargo fetch' },
  places: [{ roots: ['$RUSTUP_HOME', '.rustup'], shown: ['toolchains/*', 'settings.toml'] }],
  versionFiles: ['rust-toolchain', 'rust-toolchain.toml'],
  machineVariables: /^RUSTUP_TOOLCHAIN$/,
  settings: {
    files: [
      {
        path: '.cargo/config.toml',
        from: ['$CARGO_HOME/config.toml', '$CARGO_HOME/config', '.cargo/config.toml', '.cargo/config'],
        format: toml,
      },
    ],
    variables: /^(CARGO_(REGISTRIES_\w+_INDEX|HTTP_CAINFO)|RUSTUP_DIST_SERVER|RUSTFLAGS)$/,
    registry: /^(source\..*\.registry|registries\..*\.index|CARGO_REGISTRIES_.*|RUSTUP_DIST_SERVER)$/,
    hostSet: '@crates',
    certificate: /http[._]cainfo$/i,
    hostOnly: /^(build\.(target|build)-dir|install\.root)$|credential-(provider|alias)/,
    uncarried: ['.cargo/credentials.toml', '.cargo/credentials'],
  },
  trust: ({ bundle }) => ({ CARGO_HTTP_CAINFO: bundle }),
  writes: ({ prefix }) => ({ env: { CARGO_INSTALL_ROOT: prefix } }),
};
