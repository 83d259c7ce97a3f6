import type { Api, Check, Described, Forge, Proposal, Text } from './forge.ts';

interface MergeRequest {
  iid: number;
  web_url: string;
  state: 'opened' | 'locked' | 'merged' | 'closed';
  draft: boolean;
  title: string;
  description: string | null;
  sha: string;
  source_project_id: number;
  merge_commit_sha: string | null;
  squash_commit_sha: string | null;
  head_pipeline?: { id: number; project_id: number; status: string; web_url: string } | null;
}

interface Job {
  id: number;
  name: string;
  allow_failure: boolean;
}

interface Discussion {
  notes: {
    id: number;
    body: string;
    system: boolean;
    resolved?: boolean;
    author: { username: string };
    position?: { new_path: string; new_line: number | null };
  }[];
}

const OUTCOMES: Record<string, Check['outcome']> = {
  success: 'passed',
  skipped: 'passed',
  failed: 'failed',
  canceled: 'failed',
};
const MOST_TRACES = 3;
const TRACE_LINES = 60;

export const gitlab: Forge = {
  program: 'glab',
  host: 'gitlab.com',
  hostVariables: ['GITLAB_HOST', 'GL_HOST', 'GITLAB_URI'],
  quietEnv: { GLAB_CHECK_UPDATE: 'false', GLAB_SEND_TELEMETRY: 'false', GLAB_NO_PROMPT: 'true' },

  newPage(origin, { source, branch, base }) {
    const query = new URLSearchParams({ 'merge_request[source_branch]': branch, 'merge_request[target_branch]': base });
    return `${origin}/${source}/-/merge_requests/new?${query}`;
  },

  async findOpen(api, { source, target, branch }) {
    const query = new URLSearchParams({ state: 'opened', source_branch: branch });
    const found = await api.list<MergeRequest>(`${requestsOf(target)}?${query}`);
    // Other forks may have a branch of the same name.
    const id = found.length > 0 && (await idOf(api, source));
    return found.filter((request) => request.source_project_id === id).map(describe)[0];
  },

  async open(api, { source, target, branch, base }, text, draft) {
    const fork = source === target ? {} : { target_project_id: await idOf(api, target) };
    const body = { ...fieldsOf(text, draft), ...fork, source_branch: branch, target_branch: base };
    return describe(await api.json(requestsOf(source), { method: 'POST', body }));
  },

  edit: async (api, proposal, { number, state }, text) =>
    describe(await api.json(pathOf(proposal, number), { method: 'PUT', body: fieldsOf(text, state === 'draft') })),

  read: async (api, proposal, number) => describe(await api.json(pathOf(proposal, number))),

  async checks(api, proposal, { number, head }) {
    const { head_pipeline: pipeline, sha } = await api.json<MergeRequest>(pathOf(proposal, number));
    if (!pipeline || sha !== head) return [];
    const readLog = (): Promise<string> => failedTraces(api, `projects/${pipeline.project_id}`, pipeline.id);
    return [{ name: 'pipeline', outcome: OUTCOMES[pipeline.status] ?? 'pending', url: pipeline.web_url, readLog }];
  },

  async comments(api, proposal, number) {
    const discussions = await api.list<Discussion>(`${pathOf(proposal, number)}/discussions`);
    return discussions
      .flatMap(({ notes }) => notes.filter(({ system, resolved }) => !system && !resolved))
      .map(({ id, author, body, position }) => ({
        ...{ id: String(id), author: author.username, text: body },
        place: position && [position.new_path, position.new_line].filter(Boolean).join(':'),
      }));
  },
};

function requestsOf(project: string): string {
  return `projects/${encodeURIComponent(project)}/merge_requests`;
}

function pathOf({ target }: Proposal, number: number): string {
  return `${requestsOf(target)}/${number}`;
}

async function idOf(api: Api, project: string): Promise<number> {
  return (await api.json<{ id: number }>(`projects/${encodeURIComponent(project)}`)).id;
}

/** GitLab obeys a line such as `/merge` in a description, with the user's rights, and an agent wrote this one. */
function fieldsOf({ title, body }: Partial<Text>, draft: boolean): object {
  return { title: title && (draft ? `Draft: ${title}` : title), description: body?.replace(/^\/(?=\w)/gm, '\\/') };
}

function describe(request: MergeRequest): Described {
  const { iid: number, web_url: url, draft, description, sha: head } = request;
  const state = request.state === 'merged' || request.state === 'closed' ? request.state : draft ? 'draft' : 'open';
  const mergedAs = request.merge_commit_sha ?? request.squash_commit_sha ?? undefined;
  return { number, url, state, title: request.title.replace(/^Draft: /, ''), body: description ?? '', head, mergedAs };
}

async function failedTraces(api: Api, project: string, pipeline: number): Promise<string> {
  const jobs = await api.list<Job>(`${project}/pipelines/${pipeline}/jobs?scope=failed`);
  const traces: string[] = [];
  for (const { id, name } of jobs.filter((job) => !job.allow_failure).slice(0, MOST_TRACES)) {
    const trace = await api.text(`${project}/jobs/${id}/trace`).catch(() => '');
    const lines = trace.replace(/section_(start|end):\d+:\S*\r/g, '').split('\n');
    traces.push([`The job ${name}:`, ...lines.slice(-TRACE_LINES)].join('\n'));
  }
  return traces.join('\n\n');
}
