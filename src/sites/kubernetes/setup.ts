import { parseJson } from '../../base/stored.ts';
import { printable } from '../../base/text.ts';
import { OFFICIAL_IMAGE } from '../../image/name.ts';
import type { SetupOptions, SiteFinding } from '../site.ts';
import { type Kubectl, RefusedError } from './kubectl.ts';
import { SERVICE_ACCOUNT } from './objects.ts';
import { asYaml, rolesFor, USER_RULES } from './roles.ts';

/** Prints or applies the roles, and says what the namespace still lacks. */
export async function setUpNamespace(kubectl: Kubectl, { apply, onManifest }: SetupOptions): Promise<SiteFinding[]> {
  const [namespace, user] = await Promise.all([kubectl.namespace(), whoAmI(kubectl)]);
  const roles = rolesFor(namespace, user);
  const { site } = kubectl;
  const cure = [
    `Run \`sandmux site setup ${site} --apply\`, or give the roles to an administrator:`,
    `sandmux site setup ${site} > roles.yaml`,
  ].join('\n');
  if (apply) await applyRoles(kubectl, roles);
  else onManifest(asYaml(roles));
  const [lacking, account, standard] = await Promise.all([
    lackingRights(kubectl, namespace),
    ifAllowed(kubectl.call(['get', 'serviceaccount', SERVICE_ACCOUNT, '--ignore-not-found', '-o=name'])),
    ifAllowed(kubectl.call(['get', 'namespace', namespace, '--ignore-not-found', `-o=jsonpath=${ENFORCED_STANDARD}`])),
  ]);
  const who = printable(user ?? 'your user');
  const findings: (SiteFinding | false)[] = [
    lacking.length === 0
      ? { level: 'ok', text: `${who} has the rights that sandmux needs in ${namespace}` }
      : { level: 'problem', text: `in ${namespace}, ${who} may not ${lacking.join('; ')}`, cure },
    account === '' && { level: 'problem', text: `${namespace} has no service account ${SERVICE_ACCOUNT}`, cure },
    (standard === 'baseline' || standard === 'restricted') && {
      level: 'warning',
      text: `${namespace} enforces the ${standard} pod standard, which refuses the container that sets the network policy`,
      cure: 'Only a profile with network = "open" can run there.',
    },
    imageFinding(kubectl),
  ];
  return findings.filter((finding) => finding !== false);
}

const ENFORCED_STANDARD = String.raw`{.metadata.labels.pod-security\.kubernetes\.io/enforce}`;

async function applyRoles(kubectl: Kubectl, items: object[]): Promise<void> {
  try {
    await kubectl.call(['apply', '--server-side', '--validate=false', '-f', '-'], {
      apiVersion: 'v1',
      kind: 'List',
      items,
    });
  } catch (error) {
    if (!(error instanceof RefusedError) || error.reason === 'NotFound') throw error;
    const cure = `Have an administrator apply what \`sandmux site setup ${kubectl.site}\` prints.`;
    throw new RefusedError(error.reason, error.message, cure);
  }
}

function imageFinding({ site, entry }: Kubectl): SiteFinding {
  const { image } = entry.setting;
  const target = image ?? 'REGISTRY/sandmux:1';
  const push = `sandmux image build && podman push ${OFFICIAL_IMAGE} ${target}`;
  if (image) return { level: 'ok', text: `sessions run ${image}`, cure: `If it is not there yet: ${push}` };
  const cure = ['Push the official image to a registry that the cluster pulls from, and name it:', push];
  return {
    ...{ level: 'problem', text: `[sites.${site}] has no image` },
    cure: [...cure, `sandmux config set sites.${site}.image ${target}`].join('\n'),
  };
}

/** Before Kubernetes 1.28 there is no way to ask. */
async function whoAmI(kubectl: Kubectl): Promise<string | undefined> {
  const status = await ifAllowed(review(kubectl, 'authentication.k8s.io/v1', 'SelfSubjectReview'));
  return status?.userInfo?.username;
}

async function lackingRights(kubectl: Kubectl, namespace: string): Promise<string[]> {
  const ask = (kind: string, spec: object): Promise<ReviewStatus> =>
    review(kubectl, 'authorization.k8s.io/v1', kind, spec);
  const { resourceRules = [], incomplete } = await ask('SelfSubjectRulesReview', { namespace });
  const mayDo = async (verb: string, group: string, path: string): Promise<boolean> => {
    const has = (list: string[] = [], wanted: string): boolean => list.includes(wanted) || list.includes('*');
    const grants = (rule: GrantedRule): boolean =>
      has(rule.verbs, verb) && has(rule.apiGroups, group) && has(rule.resources, path) && !rule.resourceNames;
    if (resourceRules.some(grants)) return true;
    // A cloud's own authorizer lists nothing, and has to be asked about each right.
    const [resource, subresource] = path.split('/');
    const resourceAttributes = { namespace, group, resource, subresource, verb };
    return incomplete === true && (await ask('SelfSubjectAccessReview', { resourceAttributes })).allowed === true;
  };
  const lacking: string[] = [];
  for (const { apiGroups, resources, verbs } of USER_RULES) {
    const answers = await Promise.all(verbs.map((verb) => mayDo(verb, apiGroups[0], resources[0])));
    const refused = verbs.filter((_verb, index) => !answers[index]);
    if (refused.length > 0) lacking.push(`${refused.join(', ')} ${resources[0]}`);
  }
  return lacking;
}

type GrantedRule = Partial<Record<'verbs' | 'apiGroups' | 'resources' | 'resourceNames', string[]>>;

interface ReviewStatus {
  allowed?: boolean;
  userInfo?: { username?: string };
  resourceRules?: GrantedRule[];
  incomplete?: boolean;
}

async function review(kubectl: Kubectl, apiVersion: string, kind: string, spec?: object): Promise<ReviewStatus> {
  const args = ['create', '--raw', `/apis/${apiVersion}/${kind.toLowerCase()}s`, '-f', '-'];
  const answer = parseJson(await kubectl.call(args, { apiVersion, kind, spec })) as
    { status?: ReviewStatus } | undefined;
  return answer?.status ?? {};
}

/** For what a user with the least roles may not ask. */
function ifAllowed<T>(asking: Promise<T>): Promise<T | undefined> {
  return asking.catch((error: unknown) => (error instanceof RefusedError ? undefined : Promise.reject(error)));
}
