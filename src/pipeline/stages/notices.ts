import type { Settings } from '../../config/settings.ts';
import type { Notices } from '../../home/plan.ts';
import { TRAITS } from '../../runtimes/traits.ts';
import { HOST_SETS, isHostSet } from '../../tools/host-sets.ts';
import { SESSION_PREFIX } from '../../tools/tool.ts';
import { withHomePlan } from '../home-files.ts';
import type { Plan, Stage } from '../plan.ts';

/** Tells the agents what their sandbox allows, so that they do not spend turns finding out. */
export const addNotices: Stage = (plan) => {
  const { notice } = TRAITS[plan.runtime];
  if (!notice || !plan.settings.notices || plan.agents.length === 0) return plan;
  const notices: Notices = {
    [notice.name]: sandboxNotice(notice.place, plan),
    ...(isGitReadOnly(plan) && { 'git-readonly': GIT_NOTICE }),
    'network-policy': networkNotice(plan),
  };
  return withHomePlan(plan, { notices });
};

const WORKSPACE_NOTICES: Record<Settings['workspace'], string> = {
  'read-write': 'You can write to the directory that you started in, to your home and to /tmp.',
  'read-only': 'The project is read-only. You can write to your home and to /tmp.',
  throwaway:
    'You work on a copy of the project, which is discarded when you stop. Build and test in it, but report what you ' +
    'find in your answer: no change that you make to the project reaches the user.',
};

const GIT_NOTICE = [
  'The git repository is read-only here. status, diff, log and blame work; add, commit, checkout and stash fail.',
  'Leave your changes in the working tree, where the user will review and commit them.',
].join('\n');

function isGitReadOnly({ project, settings }: Plan): boolean {
  return project.repository !== undefined && (settings.git === 'read-only' || settings.workspace === 'read-only');
}

// Sessions that share a home read the same file, so nothing here names one session's directory.
function sandboxNotice(place: string, { settings }: Plan): string {
  return [
    `You are running in a ${place}, started by sandmux.`,
    WORKSPACE_NOTICES[settings.workspace],
    "The system is read-only, sudo does not work, and the user's other files are not visible.",
    'System packages (apt, dnf, brew) cannot be installed. Add a dependency to the project, or install it for this user:',
    `npm install -g, pip install --user, uv tool install, cargo install, go install and gem install all write to ~/${SESSION_PREFIX}.`,
    `Put a downloaded program in ~/${SESSION_PREFIX}/bin, which is on PATH. If only a system package will do, name it to the user.`,
    'Your home is kept between sessions. /tmp is not.',
  ].join('\n');
}

function networkNotice({ settings, network }: Plan): string {
  if (network.mode === 'open') return 'The network is open.';
  const ports = settings.host_ports.join(', ');
  const hostPorts = ports ? [`These ports of the user's machine are on localhost: ${ports}.`] : [];
  if (network.mode === 'denied') {
    return ['There is no network access, apart from your own model. Work with what is installed.', ...hostPorts].join(
      '\n',
    );
  }
  const list = (domains: string[]): string => domains.map(describeEntry).join(', ');
  const restricted = [
    'The network is restricted, and works only through the proxy in HTTPS_PROXY and HTTP_PROXY.',
    `Allowed besides your own model: ${list(settings.allowed_domains) || 'nothing'}.`,
  ];
  const anyPublic = [
    'You can reach any public host, on any TCP port, but only through the proxy in HTTPS_PROXY and HTTP_PROXY.',
    "The user's machine, its local network and private addresses are blocked, unless the user has allowed one by name.",
  ];
  return [
    ...(network.mode === 'public' ? anyPublic : restricted),
    ...(settings.denied_domains.length > 0 ? [`Always refused: ${list(settings.denied_domains)}.`] : []),
    ...hostPorts,
    'If a host that you need is blocked, name it to the user, who can allow it while you run. Do not look for a way around.',
  ].join('\n');
}

function describeEntry(entry: string): string {
  return isHostSet(entry) ? HOST_SETS[entry].join(', ') || `the user's ${entry.slice(1)} registry` : entry;
}
