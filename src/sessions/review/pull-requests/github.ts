import type { Api, Check, Comment, Described, Forge, Proposal } from './forge.ts';

interface Pull {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  draft?: boolean;
  merged_at: string | null;
  merge_commit_sha: string | null;
  title: string;
  body: string | null;
  head: { sha: string };
}

interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  html_url?: string;
  app?: { slug: string };
  output?: { title: string | null; summary: string | null; text: string | null };
}

interface CommitStatus {
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
}

/** A review, a comment on a line, or a comment on the whole. */
interface Remark {
  id: number;
  body: string | null;
  user: { login: string; type: string } | null;
  author_association: string;
  state?: string;
  path?: string;
  line?: number | null;
}

const HARMLESS_CONCLUSIONS = ['success', 'neutral', 'skipped'];
const INSIDERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];

export const github: Forge = {
  program: 'gh',
  host: 'github.com',
  hostVariables: ['GH_HOST'],
  quietEnv: { GH_NO_UPDATE_NOTIFIER: '1', GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: '', GH_DEBUG: '0' },

  newPage(origin, proposal) {
    const { target, source, base, branch } = proposal;
    const range = `${base}...${source === target ? branch : headOf(proposal)}`;
    return `${origin}/${target}/compare/${encodeURI(range).replaceAll('#', '%23')}?expand=1`;
  },

  async findOpen(api, proposal) {
    const query = new URLSearchParams({ state: 'open', head: headOf(proposal) });
    return (await api.list<Pull>(`repos/${proposal.target}/pulls?${query}`)).map(describe)[0];
  },

  async open(api, proposal, text, draft) {
    const body = { ...text, draft, head: headOf(proposal), base: proposal.base };
    return describe(await api.json(`repos/${proposal.target}/pulls`, { method: 'POST', body }));
  },

  edit: async (api, { target }, { number }, body) =>
    describe(await api.json(`repos/${target}/pulls/${number}`, { method: 'PATCH', body })),

  read: async (api, { target }, number) => describe(await api.json(`repos/${target}/pulls/${number}`)),

  async checks(api, { target }, { head }) {
    const runs = await api.list<CheckRun>(`repos/${target}/commits/${head}/check-runs`, 'check_runs');
    const statuses = await api.list<CommitStatus>(`repos/${target}/commits/${head}/status`, 'statuses');
    return [...runs.map((run) => checkOfRun(api, target, run)), ...statuses.map(checkOfStatus)];
  },

  async comments(api, { target }, number) {
    const comments: Comment[] = [];
    for (const list of [`pulls/${number}/reviews`, `pulls/${number}/comments`, `issues/${number}/comments`]) {
      for (const remark of await api.list<Remark>(`repos/${target}/${list}`)) {
        const { id, body, user, state, path, line } = remark;
        const isBot = user?.type === 'Bot';
        // What a bot writes below the whole is a report, such as on coverage, and no request.
        if (!body || state === 'PENDING' || state === 'DISMISSED' || (isBot && list.startsWith('issues'))) continue;
        comments.push({
          ...{ id: `${list}/${id}`, author: user?.login ?? 'someone', text: body },
          place: path && (line ? `${path}:${line}` : path),
          isOutsiders: !isBot && !INSIDERS.includes(remark.author_association),
        });
      }
    }
    return comments;
  },
};

function headOf({ source, branch }: Proposal): string {
  return `${source.split('/')[0]}:${branch}`;
}

function describe(pull: Pull): Described {
  const { number, html_url: url, title, body, head, merged_at: mergedAt } = pull;
  const state = mergedAt ? 'merged' : pull.state === 'open' && pull.draft ? 'draft' : pull.state;
  // Until it is merged, that commit is only a trial.
  const mergedAs = (mergedAt && pull.merge_commit_sha) || undefined;
  return { number, url, state, title, body: body ?? '', head: head.sha, mergedAs };
}

function checkOfRun(
  api: Api,
  repository: string,
  { id, name, conclusion, app, output, html_url: url }: CheckRun,
): Check {
  const summary = [output?.title, output?.summary, output?.text].filter(Boolean).join('\n');
  const readJobLog = (): Promise<string> =>
    api.text(`repos/${repository}/actions/jobs/${id}/logs`).then(untilLastError, () => summary);
  return {
    ...{ name, url },
    outcome: conclusion === null ? 'pending' : HARMLESS_CONCLUSIONS.includes(conclusion) ? 'passed' : 'failed',
    readLog: async () => (app?.slug === 'github-actions' ? readJobLog() : summary),
  };
}

function checkOfStatus({ context, state, description, target_url: url }: CommitStatus): Check {
  const outcome = state === 'pending' ? state : state === 'success' ? 'passed' : 'failed';
  return { name: context, outcome, url: url ?? undefined, readLog: async () => description ?? '' };
}

/** A job's log has the time before each line, and ends with the runner's own cleaning up. */
function untilLastError(log: string): string {
  const lines = log.split(/\r?\n/).map((line) => line.replace(/^\uFEFF?\d{4}-\S+Z /, ''));
  return lines.slice(0, lines.findLastIndex((line) => line.startsWith('##[error]')) + 1 || undefined).join('\n');
}
