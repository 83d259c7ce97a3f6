import { jsonSchema } from '../../config/json-schema.ts';
import { inspectConfig } from '../../config/load.ts';
import { listProfiles, resolveProfile } from '../../config/profiles.ts';
import { type JsonOption, report } from '../output.ts';

/** A fault in a file is thrown by the loading itself. */
export function checkFiles(options: JsonOption): void {
  const { config, untrusted } = inspectConfig(process.env, process.cwd());
  const files = config.layers
    .filter(({ origin, text }) => origin !== 'built-in' && text !== '')
    .map(({ file, origin }) => ({ file, origin, trusted: true }));
  if (untrusted) files.push({ file: untrusted.file, origin: 'project', trusted: false });
  const changes = untrusted?.changes ?? [];
  const warnings = [...new Set(listProfiles(config).flatMap(({ name }) => resolveProfile(config, name).warnings))];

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
