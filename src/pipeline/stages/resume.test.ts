import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';
import { agents } from '../../agents/table.ts';
import { planLaunch } from '../pipeline.ts';
import { argsForResume, withFirstPrompt } from '../resume/arguments.ts';

const test = tests('resume stage');
const ID = '11111111-2222-4333-8444-555555555555';

function planner() {
  const world = new World();
  const standIn = installStandIn(world, 'claude', 'codex', 'vibe');
  const plan = (command, previous, request) =>
    planLaunch({ request: { command, dir: world.project, ...request }, env: world.env, purpose: 'window', previous });
  return { world, standIn, plan };
}

const earlier = (id = ID) => ({ conversation: { id, used: true }, fresh: false });
const startsAfresh = ({ warnings }) => warnings.some((warning) => warning.includes('starts afresh'));

test('a saved conversation is resumed, and a missing one is said to be missing', async () => {
  const { world, plan } = planner();
  const missing = await plan(['claude'], earlier());
  assert.ok(startsAfresh(missing));
  assert.ok(missing.argv.includes(`--session-id=${missing.conversation.id}`) && missing.conversation.id !== ID);
  world.write(join(missing.homePlan.dir, `.claude/projects/p/${ID}.jsonl`), '{}');
  const found = await plan(['claude'], earlier());
  assert.ok(found.argv.includes(`--resume=${ID}`) && !startsAfresh(found));
  const fresh = await plan(['claude', '--continue'], { ...earlier(), fresh: true });
  assert.not.match(fresh.argv.join(' '), /--resume|--continue/);
  assert.not.ok(startsAfresh(fresh));
  assert.ok(startsAfresh(await plan(['vibe'], earlier())));
});

test('Vibe continues only among the conversations of its own session, and takes a first prompt', async () => {
  const { world, plan } = planner();
  const first = await plan(['vibe']);
  const { session_prefix } = JSON.parse(first.env.VIBE_SESSION_LOGGING);
  world.write(join(first.homePlan.dir, `.vibe/logs/session/${session_prefix}_20260131_abcd/messages.jsonl`), '{}');
  const again = await plan(['vibe'], earlier(first.conversation.id));
  assert.ok(again.argv.includes('--continue'));
  assert.is(again.env.VIBE_SESSION_LOGGING, first.env.VIBE_SESSION_LOGGING);
  assert.not.ok((await plan(['vibe'], earlier())).argv.includes('--continue'));
  const { argv } = withFirstPrompt(first, '-x');
  assert.equal(argv.slice(-2), ['--', '-x']);
});

test('on the host the history is looked for where a variable has moved it', async () => {
  const { world, plan } = planner();
  world.env.CODEX_HOME = join(world.home, 'moved');
  world.write(`../moved/sessions/2026/01/31/rollout-2026-01-31T09-00-00-${ID}.jsonl`, '{}');
  const { argv } = await plan(['codex', 'resume', '--last'], earlier(ID.slice(0, 29)), { runtime: 'host' });
  assert.equal(argv.slice(1, 3), ['resume', ID]);
  assert.not.match(argv.slice(3).join(' '), /resume|--last/);
});

test('a link in the history is not followed, and an id that is none is not passed on', async () => {
  const { world, plan } = planner();
  const { dir } = (await plan(['claude'])).homePlan;
  world.write(`../elsewhere/${ID}.jsonl`, '{}');
  mkdirSync(join(dir, '.claude/projects'), { recursive: true });
  symlinkSync(join(world.home, 'elsewhere'), join(dir, '.claude/projects/link'));
  assert.ok(startsAfresh(await plan(['claude'], earlier())));
  world.write(join(dir, '.claude/projects/p/--help.jsonl'), '{}');
  assert.ok(startsAfresh(await plan(['claude'], earlier('--help'))));
});

test('a conversation that the user picked, and a use without one, are left alone', async () => {
  const { plan } = planner();
  assert.not.match((await plan(['claude', '--resume', 'mine'])).argv.join(' '), '--session-id');
  assert.is((await plan(['codex', 'exec', 'task'], earlier())).conversation, undefined);
});

test("a resume keeps the user's options, and drops their prompt and their pick", () => {
  const rest = (...args) => argsForResume(args, agents.claude.interaction.conversations.picks);
  assert.equal(rest('fix'), []);
  assert.equal(rest('--model', 'opus', 'fix the bug'), ['--model', 'opus']);
  assert.equal(rest('--verbose', '--', '-x'), ['--verbose']);
  assert.equal(rest('-r', 'old', '-c', '--resume=old', '--prompt=hi'), []);
  const kept = ['--append-system-prompt', 'be brief', '--add-dir', 'a', 'b', '../my files'];
  assert.equal(rest(...kept), kept);
});

test('run --prompt passes the prompt as an argument, or says that it cannot', async () => {
  const { world, standIn } = planner();
  await world.ok(['run', '--prompt', '-a "b"', 'claude', '--verbose']);
  assert.equal(standIn.events('start')[0].args.slice(-3), ['--verbose', '--', '-a "b"']);
  const { code, stderr } = await world.sandmux(['run', '--prompt', 'hi', 'cat']);
  assert.is(code, 125);
  assert.match(stderr, 'sandmux new --prompt');
});

test.run();
