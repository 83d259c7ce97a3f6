import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { anthropic } from './anthropic.ts';
import { type Action, type Answer, type Api, type Call, contentTypeOf, type Conversation, partsOf } from './api.ts';
import { chat } from './chat.ts';
import { fail, type Failure } from './failures.ts';
import { google } from './google.ts';
import { openai } from './openai.ts';
import { nextAction, readSteps, type Step } from './steps.ts';

export interface ModelRequest {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A request in an agent's main conversation, as opposed to a side call or a probe. */
export interface Turn extends ModelRequest, Conversation {
  /** The names of the tools on offer. */
  tools: string[];
  /** What the user has said in the whole conversation, without what the agent adds in the user's name. */
  prompts: string[];
  /** The last of them. */
  prompt: string;
  /** What tools have returned since. */
  results: string[];
}

/** An answer that is ready to be sent. */
export interface Reply {
  api: Api;
  action: Action;
  call: Omit<Call, 'tokens'>;
  isTurn: boolean;
}

const TOKENS = { inputTokens: 100, outputTokens: 20, cacheReadTokens: 0, cacheWriteTokens: 0 };
const ADDED_BY_AGENT = /^\s*(<[a-z_-]+>|\[Request interrupted|# AGENTS\.md|This is the Gemini CLI)/;
/** Some agents put the time or a reminder into the same message as the prompt. */
const AROUND_PROMPT = /\s*<(current_datetime|system[_-]reminder|reminder)>[^]*?<\/\1>\s*/g;
/** Codex offers tools even in its side call. */
const TITLE_REQUEST = /^Generate a concise, single-line task title/;

/**
 * A mock of the Anthropic, OpenAI and Gemini APIs. It acts out the directives in the last prompt (see `steps.ts`), and
 * then says "Mock reply N." to the Nth prompt.
 */
export class MockModel {
  readonly requests: ModelRequest[] = [];
  readonly turns: Turn[] = [];
  /** The names of the holds that an answer is now waiting at. */
  readonly holding = new Set<string>();
  /** While it is set, every request for an answer fails in this way, after its holds. */
  failure: Failure | undefined;
  readonly http = createServer(
    (request, response) => void this.serve(request, response).catch(() => response.destroy()),
  );
  private readonly scripts: Step[][] = [];
  private readonly released = new Set<string>();
  private readonly releases = new EventEmitter();

  constructor() {
    // Codex tries WebSocket first, and this status alone makes it fall back without retrying.
    this.http.on('upgrade', (_request, socket) => {
      socket.on('error', () => undefined).end('HTTP/1.1 426 Upgrade Required\r\nContent-Length: 0\r\n\r\n');
    });
  }

  get port(): number {
    return (this.http.address() as AddressInfo).port;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Listens on a free port of loopback. */
  async listen(): Promise<this> {
    await once(this.http.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  close(): void {
    this.http.close().closeAllConnections();
  }

  /** Returns a directive that stands for these steps, so that their text is not in the prompt or on the screen. */
  script(...steps: Step[]): string {
    return `[[script ${this.scripts.push(steps) - 1}]]`;
  }

  release(name: string): void {
    this.released.add(name);
    this.releases.emit(name);
  }

  protected isTurn({ tools, prompt }: Turn): boolean {
    return tools.length > 0 && !TITLE_REQUEST.test(prompt);
  }

  protected reply({ api, action, call }: Reply, response: ServerResponse): void {
    send(response, api.answer(action, { ...call, tokens: TOKENS }));
  }

  protected stepsFor(prompt: string): Step[] {
    return readSteps(prompt, this.scripts);
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url = '', headers } = incoming;
    const request = { method, path: url.replace(/\?.*/, ''), headers, body: await text(incoming) };
    this.requests.push(request);
    const api = [anthropic, openai, chat, google].find(({ path }) => method === 'POST' && path.test(request.path));
    if (api) await this.answer(api, request, response);
    else if (/count_?tokens$/i.test(request.path)) send(response, { json: { input_tokens: 10, totalTokens: 10 } });
    else response.writeHead(404).end();
  }

  private async answer(api: Api, request: ModelRequest, response: ServerResponse): Promise<void> {
    const body = JSON.parse(request.body) as { model?: string };
    const turn = readTurn(request, api.read(body));
    const number = this.requests.length;
    const isTurn = this.isTurn(turn);
    const action = isTurn ? await this.act(turn, response) : { say: 'Mock title' };
    if (this.failure) return fail(response, this.failure, api.errors);
    const model = body.model ?? /models\/(.+):/.exec(request.path)?.[1] ?? '';
    const call = { id: String(number), path: request.path, body, offered: turn.offered, model };
    this.reply({ api, action, call, isTurn }, response);
  }

  private async act(turn: Turn, response: ServerResponse): Promise<Action> {
    this.turns.push(turn);
    const { holds, action } = nextAction(this.stepsFor(turn.prompt), turn.results.length);
    for (const name of holds) {
      if (this.released.has(name)) continue;
      this.holding.add(name);
      await Promise.race([once(this.releases, name), once(response, 'close')]);
      this.holding.delete(name);
    }
    return action ?? { say: `Mock reply ${turn.prompts.length}.` };
  }
}

function readTurn(request: ModelRequest, conversation: Conversation): Turn {
  const prompts: string[] = [];
  let results: string[] = [];
  for (const { role, text } of conversation.messages) {
    if (role === 'tool') results.push(text);
    const prompt = text.replace(AROUND_PROMPT, '');
    if (role !== 'user' || !prompt || ADDED_BY_AGENT.test(prompt)) continue;
    prompts.push(prompt);
    results = [];
  }
  const tools = conversation.offered.map(({ name }) => name);
  return { ...request, ...conversation, tools, prompts, prompt: prompts.at(-1) ?? '', results };
}

function send(response: ServerResponse, answer: Answer): void {
  response.writeHead(200, { 'content-type': contentTypeOf(answer) }).end(partsOf(answer).join(''));
}
