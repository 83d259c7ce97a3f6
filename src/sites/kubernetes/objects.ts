// A session's Job and volume claim: their names, labels and annotations, and the fields that sandmux reads of them.
import { boolean, type infer as Infer, literal, object, optional, string, union } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { parseJson } from '../../base/stored.ts';
import { machineId } from '../paths.ts';
import type { Snapshot } from '../snapshot.ts';

export const SERVICE_ACCOUNT = 'sandmux-supervisor';
export const MANAGED = { 'app.kubernetes.io/managed-by': 'sandmux' };
const MACHINE_LABEL = 'sandmux/machine';
const SESSION_LABEL = 'sandmux/session';

export const ANNOTATIONS = {
  /** A `Published`, from the pod. */
  published: 'sandmux/state',
  /** A `Hold`, from the laptop. */
  hold: 'sandmux/hold',
  /** The digest of the pod's template, which a Job cannot change. */
  template: 'sandmux/template',
  /** Set just before it is deleted to make way for another of the same name. */
  replaced: 'sandmux/replaced',
  /** Changed to make the Job try again for a pod. */
  calledAt: 'sandmux/called-at',
};

/** What a pod has last said. Without a snapshot, its volume holds no session. */
export interface Published {
  at: number;
  snapshot?: Snapshot;
}

const holdSchema = union([
  object({ why: literal('stopped'), since: string() }),
  object({ why: literal('failed'), since: string(), error: string(), cure: optional(string()) }),
  // It waits for a node if it `hasPod`, and otherwise for room under a quota.
  object({ why: literal('queued'), since: string(), reason: string(), hasPod: boolean() }),
]);

/** Why a session does not run, where no pod was there to say so. */
export type Hold = Infer<typeof holdSchema>;

export interface Item {
  kind?: string;
  metadata: {
    name: string;
    uid?: string;
    creationTimestamp?: string;
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export interface Job extends Item {
  spec: { suspend?: boolean };
  status?: { active?: number; ready?: number; terminating?: number; failed?: number; startTime?: string } & {
    conditions?: Condition[];
  };
}

export interface ContainerStatus {
  name: string;
  state: { running?: object; waiting?: ContainerState; terminated?: ContainerState };
  lastState?: { terminated?: ContainerState };
}

interface ContainerState {
  reason?: string;
  message?: string;
  exitCode?: number;
}

export interface Pod extends Item {
  status: { phase: string; message?: string; conditions?: Condition[] } & {
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export interface Claim extends Item {
  status?: { phase?: string };
}

export interface ClusterEvent extends Item {
  involvedObject: { uid?: string; fieldPath?: string };
  reason: string;
  message: string;
  lastTimestamp?: string | null;
}

export interface Kinds {
  jobs: Job;
  pods: Pod;
  events: ClusterEvent;
  persistentvolumeclaims: Claim;
}

/** Of the Job and of the claim alike. */
export function nameOf(id: string): string {
  return `sandmux-${id}`;
}

export function labelsOf(env: Env, id: string): Record<string, string> {
  return { ...MANAGED, [MACHINE_LABEL]: machineId(env), [SESSION_LABEL]: id };
}

/** Chooses this machine's objects, or those of one of its sessions. */
export function selectorOf(env: Env, id?: string): string {
  return `${MACHINE_LABEL}=${machineId(env)},${SESSION_LABEL}${id === undefined ? '' : `=${id}`}`;
}

export function sessionOf({ metadata }: Item): string {
  return metadata.labels?.[SESSION_LABEL] ?? '';
}

/** Unchecked: the link checks each snapshot. */
export function publishedOn({ metadata }: Item): Published | undefined {
  return (parseJson(metadata.annotations?.[ANNOTATIONS.published] ?? '') as Published | null) ?? undefined;
}

export function holdOn({ metadata }: Item): Hold | undefined {
  return holdSchema.safeParse(parseJson(metadata.annotations?.[ANNOTATIONS.hold] ?? '')).data;
}

/** What is absent stays as it is, and `null` takes a hold away. */
export interface JobChange {
  suspend?: boolean;
  hold?: Hold | null;
  published?: Published;
  replaced?: true;
  calledAt?: number;
}

export function mergePatch({ suspend, ...notes }: JobChange): object {
  const annotations = Object.entries(notes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [ANNOTATIONS[key as keyof typeof notes], value && JSON.stringify(value)]);
  return { metadata: { annotations: Object.fromEntries(annotations) }, spec: { suspend } };
}
