import { MANAGED, SERVICE_ACCOUNT } from './objects.ts';

export const USER_ROLE = 'sandmux-user';
const RBAC = 'rbac.authorization.k8s.io';

export interface Rule {
  apiGroups: [string];
  resources: [string];
  verbs: string[];
}

/** All that the laptop asks of the API server. */
export const USER_RULES: Rule[] = [
  { apiGroups: ['batch'], resources: ['jobs'], verbs: ['create', 'get', 'list', 'watch', 'patch', 'delete'] },
  { apiGroups: [''], resources: ['persistentvolumeclaims'], verbs: ['create', 'list', 'delete'] },
  { apiGroups: [''], resources: ['pods'], verbs: ['get', 'watch'] },
  // Over WebSocket it counts as `get`.
  { apiGroups: [''], resources: ['pods/exec'], verbs: ['create', 'get'] },
  { apiGroups: [''], resources: ['events'], verbs: ['list', 'watch'] },
];

/** A role cannot choose Jobs by their labels. */
const SUPERVISOR_RULES: Rule[] = [{ apiGroups: ['batch'], resources: ['jobs'], verbs: ['patch'] }];

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace: string; labels: object };
  [field: string]: unknown;
}

/** What an administrator has to apply once. Each user has a binding of their own, so that none replaces another's. */
export function rolesFor(namespace: string, user: string | undefined): Manifest[] {
  const manifest = (kind: string, name: string, fields: object): Manifest => ({
    ...{ apiVersion: kind === 'ServiceAccount' ? 'v1' : `${RBAC}/v1`, kind },
    metadata: { name, namespace, labels: MANAGED },
    ...fields,
  });
  const binding = (name: string, role: string, subject: object): Manifest =>
    manifest('RoleBinding', name, { roleRef: { apiGroup: RBAC, kind: 'Role', name: role }, subjects: [subject] });
  const own = `${USER_ROLE}-${user?.replace(/[^\w.@-]/g, '-')}`;
  return [
    manifest('ServiceAccount', SERVICE_ACCOUNT, { automountServiceAccountToken: false }),
    manifest('Role', SERVICE_ACCOUNT, { rules: SUPERVISOR_RULES }),
    binding(SERVICE_ACCOUNT, SERVICE_ACCOUNT, { kind: 'ServiceAccount', name: SERVICE_ACCOUNT, namespace }),
    manifest('Role', USER_ROLE, { rules: USER_RULES }),
    ...(user ? [binding(own, USER_ROLE, { apiGroup: RBAC, kind: 'User', name: user })] : []),
  ];
}

/** YAML with a line for each field, and one for each entry of a list. JSON is a part of YAML. */
export function asYaml(manifests: Manifest[]): string {
  const flow = (value: unknown): string =>
    JSON.stringify(value, null, 1)
      .replace(/([[{])\n *|\n *([\]}])/g, '$1$2')
      .replace(/\n */g, ' ');
  const field = ([name, value]: [string, unknown]): string =>
    Array.isArray(value)
      ? [`${name}:`, ...value.map((entry) => `  - ${flow(entry)}`)].join('\n')
      : `${name}: ${flow(value)}`;
  return manifests.map((manifest) => Object.entries(manifest).map(field).join('\n')).join('\n---\n');
}
