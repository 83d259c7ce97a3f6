import { UsageError } from '../../base/errors.ts';
import { type Examination, examineSite, testSite } from '../../sessions/sites/examine.ts';
import { callSite } from '../../sites/client.ts';
import { RECONNECT } from '../../sites/link/requests.ts';
import { VERSION } from '../../sites/protocol.ts';
import { reachSite } from '../../sites/reach.ts';
import type { SiteFinding } from '../../sites/site.ts';
import { findSite, howToAddSite, openSite, siteEntries } from '../../sites/table.ts';
import { formatChecks } from '../doctor/doctor.ts';
import type { Finding } from '../doctor/finding.ts';
import { type JsonOption, note, report, warn } from '../output.ts';
import { formatProfileTest } from '../policy/profile-test.ts';
import { Progress } from '../progress.ts';
import { terminalPrompter } from '../prompter.ts';
import { workingDirectory } from '../working-directory.ts';

const env = process.env;
const STATUSES = { ok: 'ok', warning: 'warning', problem: 'failed' } as const;

export async function setUp(given: string | undefined, options: JsonOption & { apply?: boolean }): Promise<void> {
  const site = chosenSite(given);
  const prompter = terminalPrompter();
  const place = await openSite(env, site);
  let manifest: string | undefined;
  const onManifest = (text: string): unknown => (manifest = text);
  const checks = (await place.setUp({ prompter, onProgress: note, apply: options.apply, onManifest })).map(toCheck);
  // A cluster has no machine to look at until a session runs.
  if (allPass(checks) && !place.provide) {
    await callSite(env, { site }, RECONNECT, null);
    await reachSite(env, site, prompter);
    checks.push(...(await callSite(env, { site }, examineSite, null, { onProgress: note })).checks);
  }
  const ok = allPass(checks);
  // The manifest has stdout to itself, so that it can go to a file or to kubectl.
  report(options, { site, ok, checks, manifest }, () => manifest ?? formatChecks(checks));
  if (manifest && !options.json) process.stderr.write(`${formatChecks(checks)}\n`);
  if (!ok) process.exitCode = 1;
  else if (!options.json) note(`${site} is ready. Start a session there with \`sandmux new --on ${site}\`.`);
}

export async function test(given: string | undefined, options: JsonOption & { profile?: string }): Promise<void> {
  const site = chosenSite(given);
  const progress = new Progress();
  const request = { dir: workingDirectory(), profile: options.profile };
  const caller = { env, prompter: terminalPrompter() };
  const found = await testSite(site, request, caller, (text) => progress.show(text)).finally(() => progress.clear());
  const checks = [versionCheck(site, found), ...found.checks];
  const { profile = null } = found;
  const ok = allPass(checks) && profile?.passed === true;
  for (const warning of profile?.warnings ?? []) warn(warning);
  report(options, { site, ok, checks, profile }, () =>
    [formatChecks(checks), ...(profile ? [formatProfileTest(profile)] : [])].join('\n\n'),
  );
  if (!ok) process.exitCode = 1;
}

function versionCheck(site: string, { version }: Examination): Finding {
  if (version === VERSION) return { name: 'sandmux', status: 'ok', detail: version };
  const cure = `It works, but may lack what is new. To update it: sandmux site setup ${site}`;
  return { name: 'sandmux', status: 'warning', detail: `${version} there, and ${VERSION} here`, cure };
}

function toCheck({ level, text, cure }: SiteFinding): Finding {
  return { name: 'setup', status: STATUSES[level], detail: text, cure };
}

function allPass(checks: Finding[]): boolean {
  return checks.every(({ status }) => status !== 'failed');
}

function chosenSite(given: string | undefined): string {
  if (given !== undefined) return findSite(env, given).name;
  const names = siteEntries(env).map(({ name }) => name);
  if (names.length > 1) throw new UsageError('say which site', `The sites are: ${names.join(', ')}.`);
  if (names[0]) return names[0];
  throw new UsageError('there are no sites', howToAddSite());
}
