/** Hosts that are needed together, because one sends its clients on to the next. Each also has the user's own mirrors. */
export const HOST_SETS = {
  '@npm': [],
  '@yarn': ['registry.yarnpkg.com', 'repo.yarnpkg.com'],
  '@pypi': ['pypi.org', 'files.pythonhosted.org'],
  '@crates': ['crates.io', 'index.crates.io', 'static.crates.io', 'static.rust-lang.org'],
  '@go': ['proxy.golang.org', 'sum.golang.org'],
  '@maven': [
    ...['repo.maven.apache.org', 'repo1.maven.org'],
    ...['plugins.gradle.org', 'plugins-artifacts.gradle.org', 'services.gradle.org'],
  ],
  '@rubygems': ['rubygems.org', 'index.rubygems.org'],
  '@github': [
    ...['github.com', 'api.github.com', 'codeload.github.com', 'raw.githubusercontent.com'],
    ...['objects.githubusercontent.com', 'release-assets.githubusercontent.com', 'github-cloud.githubusercontent.com'],
  ],
  '@dockerhub': [
    ...['docker.io', 'index.docker.io', 'registry-1.docker.io'],
    ...['auth.docker.io', 'production.cloudflare.docker.com'],
  ],
  '@ghcr': ['ghcr.io', 'pkg-containers.githubusercontent.com'],
  '@fly': ['fly.io', 'api.fly.io', 'registry.fly.io', 'api.machines.dev'],
} satisfies Record<string, string[]>;

export type HostSetName = keyof typeof HOST_SETS;

export const HOST_SET_NAMES = Object.keys(HOST_SETS) as HostSetName[];

export function isHostSet(text: string): text is HostSetName {
  return Object.hasOwn(HOST_SETS, text);
}
