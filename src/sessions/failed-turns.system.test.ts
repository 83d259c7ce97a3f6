import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { FAILURES, REAL_AGENTS, startModelServer } from '../../fixtures/model-server/index.ts';
import { request } from '../records/control.ts';
import { findSession } from '../records/list.ts';
import { queuePrompt } from './prompts.ts';

const test = tests('failed turns of the real agents');

const CAUSES = {
  refused: /^The request was refused: \w.*sandmux continue a/,
  'rate limit': /^A rate or usage limit was reached: .*limit lifts.*sandmux continue a/,
  'expired key': /^The key or sign-in was not accepted: .*sandmux login \w+.*sandmux restart a/,
  'lost connection': /^The connection to the model was lost: .*sandmux continue a/,
  'full context': /^The context is full: .*sandmux send a \/comp(act|ress)`/,
};
const QUOTE = [
  'The log had:',
  'API Error: 401 invalid x-api-key',
  '■ stream disconnected before completion',
  '✕ [API Error: fetch failed]',
  '┃  Prompt is too long',
].join('\n\n');

/** A world whose agents give up soon. OpenCode has no setting for that, and takes a minute over a lost connection. */
async function impatientWorld() {
  const model = await startModelServer();
  const provider = `name="mock",base_url="${model.url}/v1",requires_openai_auth=true,request_max_retries=0,stream_max_retries=0`;
  const codexArgs = ['-c', 'model_provider="mock"', '-c', `model_providers.mock={${provider}}`];
  const settings = model.settings
    .replace(/^args = .*/m, `args = ${JSON.stringify(codexArgs)}`)
    .replace(/^env = \[/m, '$&"CLAUDE_CODE_MAX_RETRIES=0", ');
  const world = new World({ realAgents: true, env: model.env, settings });
  world.write('.gemini/settings.json', JSON.stringify({ general: { maxAttempts: 1, retryFetchErrors: false } }));
  const wait = () => world.sandmux(['wait', 'a', '--timeout', '180']);
  const settles = async (status, when) => {
    const { stdout, stderr, code } = await wait();
    const where = `${when}: ${stderr}\n${await world.logs('a')}`;
    assert.is(stdout, `${status}\n`, where);
    assert.is(code, status === 'idle' ? 0 : 1, where);
  };
  return { model, world, settles };
}

for (const agent of REAL_AGENTS) {
  test(`${agent}: each failure waits in the inbox, holds the queue, and is tried again by continue`, async () => {
    const { model, world, settles } = await impatientWorld();
    const heard = (text) => model.turns.filter(({ prompt }) => prompt.includes(text)).length;
    await world.ok(['new', '-n', 'a', '--prompt', `quote ${model.script({ say: QUOTE })}`, agent]);
    await settles('idle', 'after a reply that quotes errors');
    assert.match(await world.logs('a'), 'fetch failed');

    for (const [index, failure] of FAILURES.entries()) {
      await world.ok(['send', 'a', `task-${index} [[hold ${index}]]`]);
      await until('the turn to begin', () => model.holding.has(String(index)));
      await world.ok(['send', 'a', `next-${index}`]);
      model.failure = failure;
      model.release(String(index));
      await settles('waiting', failure);
      const inbox = await world.json(['inbox', '--json']);
      assert.equal(
        inbox.map(({ kind }) => kind),
        // Gemini CLI's own dialog about the limit may offer another model.
        agent === 'gemini' && failure === 'rate limit' ? ['error', 'question'] : ['error'],
      );
      assert.match(inbox[0].detail, CAUSES[failure], `${inbox[0].detail}\n${await world.logs('a')}`);
      assert.is(heard(`next-${index}`), 0, `the queue went on after ${failure}:\n${await world.logs('a')}`);
      if (failure === 'refused') {
        await world.ok(['continue', 'a']);
        await settles('waiting', 'after the same failure again');
      }

      model.failure = undefined;
      model.turns.length = 0;
      await world.ok(['continue', 'a']);
      await settles('idle', `after continue from ${failure}`);
      assert.ok(heard(`task-${index}`) > 0, failure);
      assert.is(model.turns.at(-1).prompt, `next-${index}`);
      assert.equal(await world.json(['inbox', '--json']), []);
    }

    model.failure = 'refused';
    const { pane } = findSession(world.env, 'a').state.tmux;
    await world.tmux('send-keys', '-t', pane, '-l', 'by-hand');
    await world.untilLogs('a', 'by-hand');
    await until('the typed prompt to be sent', async () => {
      if (!heard('by-hand')) await world.tmux('send-keys', '-t', pane, 'Enter');
      return heard('by-hand');
    });
    await world.untilStatus('a', 'waiting');
    model.failure = undefined;
    model.turns.length = 0;
    await world.ok(['continue', 'a']);
    await settles('idle', 'after continue from a typed prompt');
    assert.ok(
      model.turns
        .at(-1)
        .prompts.slice(-2)
        .some((prompt) => prompt.includes('by-hand')),
    );
  });
}

test('gemini: its dialog about a usage limit can be answered, skipped or replaced, and none hides the failure', async () => {
  const { model, world, settles } = await impatientWorld();
  const session = () => findSession(world.env, 'a');
  const answer = async (kind, label) => {
    const { id, choices } = await until(`the ${kind}`, () => session().state.inbox.find((item) => item.kind === kind));
    const choice = choices.find((each) => label.test(each.label));
    assert.ok(choice, `${label} is not among ${JSON.stringify(choices)}`);
    await request(session(), 'answer', id, choice.key);
  };
  const stopThenContinue = async () => {
    await answer('question', /^Stop/);
    await until('its own error', () => session().state.failedTurn?.cause.includes('exceeded your current quota'));
    assert.equal(model.turns, []);
    await world.ok(['continue', 'a']);
  };
  await world.ok(['new', '-n', 'a', 'gemini']);
  for (const [way, expected] of [
    [() => answer('question', /^(Keep trying|Switch to)/), ['task', 'held']],
    [() => answer('error', /^skip/), ['held']],
    [() => world.ok(['send', 'a', 'instead']), ['instead', 'held']],
    [stopThenContinue, ['task', 'held']],
  ]) {
    model.failure = 'rate limit';
    for (const text of ['task', 'held']) queuePrompt(world.env, session().id, text);
    await request(session(), 'queued');
    await settles('waiting', 'at the limit');
    model.failure = undefined;
    model.turns.length = 0;
    await way();
    assert.is(await world.ok(['wait', 'a', '--for', 'idle', '--timeout', '60']), 'idle');
    assert.equal(
      model.turns.map(({ prompt }) => prompt),
      expected,
    );
  }
});

test.run();
