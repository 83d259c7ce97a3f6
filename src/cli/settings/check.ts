import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandHome } from '../../base/paths.ts';
import { jsonSchema } from '../../config/json-schema.ts';
import { type Config, inspectConfig } from '../../config/load.ts';
import { findServer } from '../../config/mcp.ts';
import { listProfiles, resolveProfile } from '../../config/profiles.ts';
import type { Profile } from '../../config/settings.ts';
import { type JsonOption, report } from '../output.ts';

/** A fault in a file is thrown by the loading itself. */
export function checkFiles(options: JsonOption): void {
  const { config, untrusted } = inspectConfig(process.env, process.cwd());
  const files = config.layers
    .filter(({ origin, text }) => origin !== 'built-in' && text !== '')
    .map(({ file, origin }) => ({ file, origin, trusted: true }));
  if (untrusted) files.push({ file: untrusted.file, origin: 'project', trusted: false });
  const changes = untrusted?.changes ?? [];
  const profiles = listProfiles(config).map(({ name }) => resolveProfile(config, name));
  const warnings = [
    ...new Set(
      profiles.flatMap((profile) => [
        ...profile.warnings,
        ...missingMounts(profile),
        ...unusableServers(config, profile),
      ]),
    ),
  ];

  report(options, { valid: true, files, changes, warnings }, () =>
    [
      ...(files.length === 0 ? ['There is no settings file, so the defaults apply.'] : []),
      ...files.map(({ file, trusted }) => `${file} is valid${trusted ? '.' : ', but not trusted. It would change:'}`),
      ...changes.map((change) => `  ${change}`),
      ...(untrusted ? ['Accept it with `sandmux trust`.'] : []),
      ...warnings.map((warning) => `Note: ${warning}`),
    ].join('\n'),
  );
}

export function printSchema(): void {
  report({ json: true }, jsonSchema(), () => '');
}

function unusableServers({ mcp }: Config, { settings }: Profile): string[] {
  return settings.mcp.flatMap((name) => {
    try {
      findServer(Object.fromEntries(mcp), name);
      return [];
    } catch (error) {
      return `${(error as Error).message}, which stops a launch.`;
    }
  });
}

function missingMounts({ settings }: Profile): string[] {
  return settings.mounts
    .filter(({ source }) => !existsSync(resolve(expandHome(source, process.env))))
    .map(
      ({ source }) => `the mount ${source} does not exist, which stops a launch. Create it, or use optional_mounts.`,
    );
}
