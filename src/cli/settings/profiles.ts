import { listAddresses } from '../../config/address.ts';
import type { Config } from '../../config/config.ts';
import { formatValue } from '../../config/format-value.ts';
import { inspectConfig } from '../../config/load.ts';
import { findProfile, listProfiles, resolveProfile } from '../../config/profiles.ts';
import { SANDBOX_KEYS } from '../../config/schema.ts';
import { describeSources, valueAt, withUnit } from '../../config/view.ts';
import { type JsonOption, report, warn } from '../output.ts';
import { formatTable } from '../table.ts';

export function printProfiles(options: JsonOption): void {
  const config = shownConfig();
  const chosen = findProfile(config, config.defaultProfile).name;
  const profiles = listProfiles(config).map((profile) => ({
    ...profile,
    default: profile.name === chosen,
    network: resolveProfile(config, profile.name).settings.network,
  }));
  report(options, profiles, () =>
    formatTable([
      ['PROFILE', 'ROLES', 'NETWORK', 'DESCRIPTION'],
      ...profiles.map(({ name, roles, network, description }) => [
        name === chosen ? `${name} *` : name,
        roles.join(', '),
        network,
        description.replace(/\s+/g, ' '),
      ]),
    ]),
  );
}

export function showProfile(wanted: string | undefined, options: JsonOption): void {
  const config = shownConfig();
  const { name, warnings } = resolveProfile(config, wanted);
  const { description, roles, parent } = findProfile(config, name);
  const rows = listAddresses(name)
    .filter((address) => address.name in SANDBOX_KEYS)
    .map((address) => {
      const { value, from } = valueAt(config, address);
      return { key: address.name, value, source: describeSources(from), text: withUnit(address.key.type, value) };
    });
  const settings = Object.fromEntries(rows.map(({ key, value }) => [key, value ?? null]));
  const sources = Object.fromEntries(rows.map(({ key, source }) => [key, source]));
  if (!options.json) warnings.forEach(warn);

  report(options, { name, description, roles, extends: parent?.name ?? null, settings, sources, warnings }, () =>
    [
      description ? `${name}: ${description}` : name,
      ...(roles.length > 0 ? [`Roles: ${roles.join(', ')}`] : []),
      ...(parent ? [`Extends: ${parent.name}`] : []),
      '',
      formatTable([
        ['KEY', 'FROM', 'VALUE'],
        ...rows.map(({ key, source, value, text }) => [key, source, /\n/.test(text) ? formatValue(value) : text]),
      ]),
    ].join('\n'),
  );
}

function shownConfig(): Config {
  const { config, untrusted } = inspectConfig(process.env, process.cwd());
  if (untrusted) warn(`${untrusted.file} is left out, because it is not trusted. Review it: sandmux trust`);
  return config;
}
