import { at, readGoogleUsage } from '../../usage/tokens.ts';
import { inside, type Transcripts } from '../transcripts.ts';

export const transcripts: Transcripts = {
  files: (id, history) => {
    const chats = history.list('.').map((project) => `${project}/chats`);
    const own = inside(history, chats).filter((path) => path.endsWith(`-${id.slice(0, 8)}.jsonl`));
    const subagents = chats.map((folder) => `${folder}/${id}`);
    return [...own, ...inside(history, subagents).filter((path) => path.endsWith('.jsonl'))];
  },
  shape: { id: true, timestamp: true, model: true, tokens: true },
  read: (line) => {
    const count = (name: string): unknown => at(line, 'tokens', name);
    const usage = readGoogleUsage(at(line, 'model'), {
      promptTokenCount: count('input'),
      cachedContentTokenCount: count('cached'),
      toolUsePromptTokenCount: count('tool'),
      candidatesTokenCount: count('output'),
      thoughtsTokenCount: count('thoughts'),
    });
    return { request: { id: at(line, 'id'), timestamp: at(line, 'timestamp'), usage } };
  },
  billedWith: ['GEMINI_API_KEY', 'GOOGLE_GENAI_USE_VERTEXAI'],
  headless: ['-p', '--prompt'],
};
