import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { OFFICIAL_IMAGE } from '../../image/name.ts';
import type { SandboxSpec } from '../runtime.ts';
import { callEngine } from './engine.ts';
import type { GuestLink } from './guest-link.ts';

const FIRST_GIT = '2.45';

/** A warning, if the sandbox has a repository in the reftable format and the image's git is too old to read it. */
export async function reftableWarning(
  { client, name }: GuestLink,
  { mounts, image }: SandboxSpec,
): Promise<string | undefined> {
  const repository = mounts
    .flatMap(({ source }) => [source, join(source, '.git')])
    .find((dir) => existsSync(join(dir, 'reftable/tables.list')));
  if (!repository) return undefined;
  const { output } = await callEngine(client, ['exec', name, 'git', '--version']);
  const version = /^git version (\d+(\.\d+)+)/.exec(output)?.[1];
  if (!version || version.localeCompare(FIRST_GIT, 'en', { numeric: true }) >= 0) return undefined;
  const cure =
    image === OFFICIAL_IMAGE
      ? `Run \`sandmux image build --runtime ${client.engine.name}\` on its default base, which has a newer one.`
      : `Use an image with git ${FIRST_GIT} or later.`;
  return `git ${version} in the image cannot read ${repository}, which is in the reftable format. ${cure}`;
}
