import { at, readUsage } from '../../usage/tokens.ts';
import { inside, type Transcripts } from '../transcripts.ts';

export const transcripts: Transcripts = {
  files: (id, history) => {
    const projects = history.list('.').filter((project) => history.list(project).includes(`${id}.jsonl`));
    const subagents = projects.map((project) => `${project}/${id}/subagents`);
    return [
      ...projects.map((project) => `${project}/${id}.jsonl`),
      ...inside(history, subagents).filter((path) => path.endsWith('.jsonl')),
    ];
  },
  shape: { timestamp: true, message: { id: true, model: true, usage: true } },
  read: (line) => {
    const usage = readUsage(at(line, 'message', 'model'), at(line, 'message', 'usage'));
    return { request: { id: at(line, 'message', 'id'), timestamp: at(line, 'timestamp'), usage } };
  },
  billedWith: [
    ...['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    ...['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'],
  ],
  headless: ['-p', '--print'],
};
