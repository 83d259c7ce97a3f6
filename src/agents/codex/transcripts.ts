import { at, readUsage } from '../../usage/tokens.ts';
import { type History, inside, type Transcripts } from '../transcripts.ts';

/** They lie in folders by year, month and day. */
export function rollouts(history: History): string[] {
  return inside(history, inside(history, inside(history, history.list('.'))));
}

export const transcripts: Transcripts = {
  files: (id, history) => rollouts(history).filter((path) => path.includes(`-${id}`) && path.endsWith('.jsonl')),
  shape: { timestamp: true, payload: { model: true, info: { total_token_usage: true, last_token_usage: true } } },
  read: (line, model) => {
    const last = (name: string): unknown => at(line, 'payload', 'info', 'last_token_usage', name);
    const usage = readUsage(model, {
      input_tokens: last('input_tokens'),
      input_tokens_details: {
        cached_tokens: last('cached_input_tokens'),
        cache_write_tokens: last('cache_write_input_tokens'),
      },
      output_tokens: last('output_tokens'),
    });
    // It repeats a request's counts, and only the running total tells a repeat from a new request.
    const id = at(line, 'payload', 'info', 'total_token_usage', 'total_tokens');
    return { model: at(line, 'payload', 'model'), request: { id, timestamp: at(line, 'timestamp'), usage } };
  },
  billedWith: ['CODEX_API_KEY', 'OPENAI_API_KEY', 'AZURE_OPENAI_API_KEY'],
  headless: [],
};
