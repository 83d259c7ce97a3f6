import { lines } from '../formats.ts';
import type { Tool } from '../tool.ts';

export const go: Tool = {
  probes: ['go version'],
  lockfiles: { 'go.sum': 'go mod download' },
  places: [
    { roots: ['$GOROOT'], shown: ['bin', 'pkg', 'src', 'lib', 'api', 'go.env', 'VERSION'] },
    { roots: ['sdk'], shown: ['go1*'] },
  ],
  prefixMarker: 'pkg/tool',
  versionFiles: ['.go-version'],
  settings: {
    files: [
      {
        path: '.config/go/env',
        from: ['$GOENV', '.config/go/env', 'Library/Application Support/go/env'],
        format: lines,
      },
    ],
    variables: /^(GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|INSECURE|FLAGS|TOOLCHAIN)|CGO_ENABLED)$/,
    registry: /^GO(PROXY|SUMDB)$/,
    hostSet: '@go',
    hostOnly: /^GO(PATH|BIN|CACHE|MODCACHE|TMPDIR|AUTH)$/,
    harmless: /^GOPRIVATE$/,
  },
  writes: ({ prefix }) => ({ env: { GOBIN: `${prefix}/bin` } }),
};
