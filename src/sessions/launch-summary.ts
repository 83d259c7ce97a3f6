import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { array, boolean, object, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { StoredFormat } from '../base/stored.ts';
import { loadConfig } from '../config/load.ts';
import { resolveProfile } from '../config/profiles.ts';
import type { Plan } from '../pipeline/plan.ts';
import type { LaunchRequest } from '../pipeline/request.ts';
import { type TranscriptPlace, transcriptPlace } from '../pipeline/resume/history.ts';
import { type PlanSummary, summarise } from '../pipeline/summary.ts';
import { filesDir } from '../records/paths.ts';
import type { Session } from '../records/session.ts';

/** What a session really got at its last start. Of its variables only the names are kept. */
export interface LaunchSummary extends Omit<PlanSummary, 'env'> {
  variables: string[];
  /** Stands for the settings that applied. */
  fingerprint: string;
  transcript?: TranscriptPlace;
}

const format = StoredFormat.partial<LaunchSummary>(() =>
  object({
    ...{ argv: array(string()), variables: array(string()), fingerprint: string(), clipboard: boolean() },
    ...{ mounts: array(object({ source: string(), target: string() })), network: object({ mode: string() }) },
  }),
);

export function saveLaunchSummary(plan: Plan, request: LaunchRequest, env: Env): void {
  const { env: variables, ...summary } = summarise(plan);
  const fingerprint = fingerprintOf(env, { ...plan, request });
  const transcript = transcriptPlace(plan, env);
  format.write(fileOf(env, plan.id), { ...summary, variables: Object.keys(variables), fingerprint, transcript });
}

export function readLaunchSummary(session: Session, env: Env): LaunchSummary | undefined {
  return format.read(fileOf(env, session.id), () => undefined);
}

/** Whether a restart would get other settings than the session has. */
export function settingsChanged(session: Session, env: Env): boolean {
  const summary = readLaunchSummary(session, env);
  return summary !== undefined && summary.fingerprint !== fingerprintOf(env, session);
}

function fingerprintOf(env: Env, { request, profile, agent }: Pick<Session, 'request' | 'profile' | 'agent'>): string {
  try {
    const config = loadConfig(env, request.dir);
    const settings = [resolveProfile(config, profile).settings, agent && config.agents[agent]];
    return createHash('sha256').update(JSON.stringify(settings)).digest('hex');
  } catch {
    return 'unreadable';
  }
}

function fileOf(env: Env, id: string): string {
  return join(filesDir(env, id), 'launch.json');
}
