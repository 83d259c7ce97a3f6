import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { array, boolean, enum as oneOf, type infer as Infer, object, optional } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { distFile, newSessionId } from '../../base/paths.ts';
import { run } from '../../base/run.ts';
import { parseJson } from '../../base/stored.ts';
import { loadConfig } from '../../config/load.ts';
import type { PortableSettings } from '../../config/portable.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { callSite } from '../../sites/client.ts';
import { operation } from '../../sites/operation.ts';
import { VERSION } from '../../sites/protocol.ts';
import { reachSite } from '../../sites/reach.ts';
import { text } from '../../sites/snapshot.ts';
import { openSite } from '../../sites/table.ts';
import { packSettings } from '../site-launch/launch.ts';
import { unpackSettings } from '../site-launch/unpack.ts';
import type { Caller } from '../start.ts';
import { planSettings } from './plan.ts';

const check = object({
  name: text,
  status: oneOf(['ok', 'note', 'warning', 'failed']),
  detail: text,
  cure: optional(text),
});
const profileTest = object({
  ...{ profile: text, runtime: text, passed: boolean(), warnings: array(text) },
  findings: array(
    object({ promise: text, result: oneOf(['enforced', 'watchdog', 'unenforced', 'failed']), detail: text }),
  ),
});
const examination = object({ version: text, checks: array(check), profile: optional(profileTest) });

export type Examination = Infer<typeof examination>;

/** Runs `doctor` there. Given the settings that a launch would take along, it runs `profile test` too. */
export const examineSite = operation('examine', examination, async (order: Order | null, at) => {
  const dir = mkdtempSync(join(tmpdir(), 'sandmux-site-test-'));
  try {
    at.progress('running doctor there');
    // A pod has the official image, and none of the runtimes that doctor tries.
    const { checks } = at.env.SANDMUX_POD
      ? { checks: [] }
      : await ownCommand<Pick<Examination, 'checks'>>(['doctor'], at.env, dir);
    if (!order || checks.some(({ status }) => status === 'failed')) return { version: VERSION, checks };
    at.progress('running profile test there');
    const { probeProfile } = await import('../profile-test/probe-profile.ts');
    const context = { ...unpackSettings(order.settings, at), request: { ...order.request, dir } };
    return { version: VERSION, checks, profile: await probeProfile({ ...context, purpose: 'inline' }) };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
});

interface Order {
  request: LaunchRequest;
  settings: PortableSettings;
}

/** `site test`: tries the site as a launch from `dir` would find it. */
export async function testSite(
  site: string,
  given: Pick<LaunchRequest, 'dir' | 'profile'>,
  caller: Caller,
  onProgress: (text: string) => void,
): Promise<Examination> {
  const { env } = caller;
  const [id, request] = [newSessionId(), { ...given, command: ['node'], on: site }];
  const plan = await planSettings({ id, request, env, purpose: 'window' }, caller);
  const { settings } = packSettings({ plan, request, env, site }, loadConfig(env, request.dir));
  await reachSite(env, site, caller.prompter);
  const place = await openSite(env, site);
  try {
    await place.provide?.(plan, { isNew: true, onProgress });
    const order = { settings, request: { ...request, profile: plan.profile, on: undefined } };
    return await callSite(env, { site, id }, examineSite, order, { onProgress });
  } finally {
    await place.release?.(id);
  }
}

async function ownCommand<Result>(args: string[], env: Env, cwd: string): Promise<Result> {
  const { stdout, stderr } = await run(process.execPath, [distFile('sandmux.js'), ...args, '--json'], { env, cwd });
  const result = parseJson(stdout);
  if (result) return result as Result;
  const [cause = '', ...cure] = stderr.replace(/^sandmux: /gm, '').split('\n');
  throw new SandmuxError(
    `\`sandmux ${args.join(' ')}\` failed there: ${cause}`,
    cure.map((line) => line.trim()).join('\n'),
  );
}
