import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pickEnv } from '../base/env.ts';
import { contains, expandHome, realPath, shortenHome } from '../base/paths.ts';
import { readTextFile } from '../base/text-file.ts';
import { cleanerFor } from './cleaning.ts';
import type { Clean, Format } from './formats.ts';
import type { HostSetName } from './host-sets.ts';
import { firstPlace, userPlace } from './places.ts';
import { tools } from './table.ts';
import { CERTIFICATES_INSIDE, type SettingsFile, type Situation, type ToolSettings } from './tool.ts';

interface Carrying extends Situation {
  /** The variables that the sandbox has so far. */
  passed: Record<string, string>;
  proxied: boolean;
  /** The host's paths that the sandbox sees at their own place anyway. */
  visible: string[];
  /** Whether a sandbox could have chosen what the path leads to. */
  isPlanted(path: string): boolean;
}

const KEY_STORE = /\.(jks|p12|pfx|truststore)$|cacerts$/i;

/** The user's settings for every tool, as a sandbox gets them. */
export class CarriedSettings {
  /** By path relative to the home. */
  readonly files: Record<string, string> = {};
  readonly env: Record<string, string> = {};
  readonly registries: Partial<Record<HostSetName, string[]>> = {};
  /** The host's file, by its path inside. */
  readonly certificates: Record<string, string> = {};
  /** Every file of certificates that the settings name, on the host. */
  readonly certificateFiles: string[] = [];
  /** Settings files in installations, by real path, with what a sandbox may see of each. */
  readonly covers: Record<string, string> = {};
  private readonly without = { secret: new Set<string>(), proxy: new Set<string>(), file: new Set<string>() };
  private readonly faults: string[] = [];

  private constructor(private readonly carrying: Carrying) {}

  /** `prefixes` are the installations that the sandbox may be shown. */
  static async read(carrying: Carrying, prefixes: string[]): Promise<CarriedSettings> {
    const carried = new CarriedSettings(carrying);
    for (const rules of Object.values(tools).flatMap((tool) => tool.settings ?? [])) {
      for (const file of rules.files ?? []) await carried.carryFile(file, rules);
      await carried.carryVariables(rules);
      for (const prefix of prefixes) await carried.coverTokens(prefix, rules);
      for (const path of rules.certificateFiles?.(carrying.env) ?? []) carried.bringCertificates(path);
      for (const path of rules.uncarried ?? []) carried.noteUncarried(path);
    }
    return carried;
  }

  /** What stayed behind, and how to bring it. */
  get leftOut(): string[] {
    const { env } = this.carrying;
    const say = (sources: Set<string>, sentence: (list: string) => string): string[] =>
      sources.size > 0 ? [sentence([...sources].map((source) => shortenHome(source, env)).join(', '))] : [];
    return [
      ...say(
        this.without.secret,
        (list) =>
          `The tokens in ${list} stay outside. To lend one, write it there as \${NAME} and add [sandbox.secrets.NAME] or pass NAME with -e, ` +
          'or show the whole file with --mount.',
      ),
      ...say(this.without.file, (list) => `These may hold secrets, so they stay outside: ${list}. --mount shows one.`),
      ...(env.HTTPS_PROXY || env.https_proxy
        ? []
        : say(
            this.without.proxy,
            (list) => `The proxy in ${list} is not used. Set HTTPS_PROXY to have sandmux use it.`,
          )),
      ...this.faults,
    ];
  }

  private async carryFile({ path, format, from = [path], added }: SettingsFile, rules: ToolSettings): Promise<void> {
    const source = firstPlace(from, this.carrying.env);
    const own =
      source && source !== '/dev/null' ? await this.cleanFile(source, format, this.cleaner(source, rules)) : '';
    const text = (own ?? '') + (added?.(this.carrying) ?? []).map((line) => `${line}\n`).join('');
    if (text.trim()) this.files[path] = text;
  }

  private async carryVariables(rules: ToolSettings): Promise<void> {
    const { env, passed } = this.carrying;
    for (const [name, value] of Object.entries(pickEnv(env, (name) => rules.variables?.test(name) ?? false))) {
      if (name in passed) continue;
      const clean = this.cleaner(name, rules);
      const kept = rules.variableFormat ? await rules.variableFormat(value, clean) : clean(name, value);
      if (kept) this.env[name] = kept;
    }
  }

  private async coverTokens(prefix: string, rules: ToolSettings): Promise<void> {
    for (const [path, format] of Object.entries(rules.inPrefix ?? {})) {
      const file = join(prefix, path);
      if (!isFile(file)) continue;
      let [settings, secrets] = [0, 0];
      const clean = cleanerFor(
        { ...rules, hostOnly: undefined, certificate: undefined },
        {
          ...this.carrying,
          proxied: false,
          bringCertificates: String,
          foundRegistry: String,
          dropped: () => secrets++,
        },
      );
      const text = await this.cleanFile(file, format, (key, value) => (settings++, clean(key, value)));
      if (secrets > 0) this.without.secret.add(file);
      if (secrets > 0 || settings === 0) this.covers[realPath(file)] = text ?? '';
    }
  }

  private noteUncarried(path: string): void {
    const place = firstPlace([path], this.carrying.env);
    if (place && !this.isVisible(place)) this.without.file.add(place);
  }

  private async cleanFile(file: string, format: Format, clean: Clean): Promise<string | undefined> {
    const fault = (why: string): undefined =>
      void this.faults.push(`${shortenHome(file, this.carrying.env)} stays outside, because ${why}.`);
    if (this.carrying.isPlanted(file)) return fault('it is reached through a link that a sandbox can change');
    try {
      return await format(readTextFile(file) ?? '', clean);
    } catch {
      // A parser's message quotes the line, which may hold a token.
      return fault('it cannot be read or is not valid');
    }
  }

  private cleaner(source: string, rules: ToolSettings): Clean {
    return cleanerFor(rules, {
      ...this.carrying,
      bringCertificates: (path) => this.bringCertificates(expandHome(path, this.carrying.env)),
      foundRegistry: (url) => rules.hostSet && (this.registries[rules.hostSet] ??= []).push(url),
      dropped: (what) => this.isVisible(source) || this.without[what].add(source),
    });
  }

  private bringCertificates(path: string): string | undefined {
    const isSound = isFile(path) && !this.carrying.isPlanted(path);
    if (isSound || this.isVisible(path)) this.certificateFiles.push(path);
    if (this.isVisible(path)) return path;
    if (!isSound) return undefined;
    const text = readFileSync(path, 'latin1');
    if (text.includes('PRIVATE KEY') || !(text.includes('CERTIFICATE-----') || KEY_STORE.test(realPath(path)))) {
      return void this.without.file.add(path);
    }
    const inside = join(CERTIFICATES_INSIDE, path);
    this.certificates[inside] = realPath(path);
    return inside;
  }

  private isVisible(path: string): boolean {
    const place = userPlace(path, this.carrying.env) ?? path;
    return this.carrying.visible.some((folder) => contains(folder, place));
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
