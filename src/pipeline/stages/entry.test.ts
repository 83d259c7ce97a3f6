import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { allInside, hiddenPlanOf, planOf, saveSignIn, sessionFiles, userWith } from '../../../fixtures/own-agent.ts';
import { failureOf } from '../../../fixtures/settings/index.ts';
import { agentOf, agents } from '../../agents/table.ts';
import { protectedPaths } from '../../git/protection/paths.ts';
import { summarise } from '../summary.ts';

const test = tests("an agent's entry in a plan");

const KEY = 'the-real-key-of-the-user';
const TOOL = '[agents.tool]\ncommand = "my-tool"\n';
const GLM = '[agents.glm]\nextends = "claude"\nbase_url = "https://z.test/api"\nkey_variables = ["Z_KEY"]\n';
const hostsOf = (plan) => Object.fromEntries(summarise(plan).hiddenKeys.map(({ name, hosts }) => [name, hosts.join()]));

test('an entry with only a command gets no key, and says what it cannot do', async () => {
  const world = userWith({}, { settings: TOOL, env: { ANTHROPIC_API_KEY: KEY } });
  const plan = await planOf(world, 'tool -v', { instruction: 'Be brief.' });
  assert.equal([plan.agent, plan.argv], ['tool', ['my-tool', '-v']]);
  assert.not.match(allInside(plan), KEY);
  assert.equal(plan.warnings, ['tool cannot take a custom instruction, so it starts without yours']);
  assert.match(await failureOf(() => planOf(world, 'tool', { model: 'big' })), 'Set agents.tool.model_args');
  assert.match(await failureOf(() => planOf(world, 'ls', { model: 'big' })), '--model is for an agent');
});

test('a full entry gets its arguments, variables and files, and its key goes only to its hosts', async () => {
  const settings = `${TOOL}subcommand = ["chat"]
    args = ["--root={dir}"]
    env = ["TOOL_HOME={home}/.tool"]
    passed_variables = ["TOOL_THEME*"]
    yolo_args = ["--yes"]
    instruction_file_args = ["--rules", "{file}"]
    model_args = ["--model={model}"]
    model_hosts = ["a.test", "b.test"]
    key_variables = ["TOOL_KEY"]
    state_dir = "~/.tool/"
    prompt_file = ".tool/RULES.md"
    project_files = [".toolrc"]
    files = { ".tool/config.json" = '{"trusted": {"{dir}": true}}', ".tool/note" = "in {dir} {other}" }`;
  const world = userWith({ '.tool/RULES.md': 'My rules.' }, { settings, env: { TOOL_KEY: KEY, TOOL_THEME: 'dark' } });
  const plan = await hiddenPlanOf(world, 'tool', { model: 'big', instruction: 'Keep {home}.' });
  const [dir, rules] = [world.project, `.sandmux/instruction-${plan.id}.md`];
  assert.equal(plan.argv, [
    'my-tool',
    'chat',
    '--model=big',
    '--yes',
    '--rules',
    join(plan.home, rules),
    `--root=${dir}`,
  ]);
  assert.equal([plan.env.TOOL_HOME, plan.env.TOOL_THEME], [`${plan.home}/.tool`, 'dark']);
  assert.equal(sessionFiles(plan), { '.tool/note': `in ${dir} {other}`, [rules]: 'Keep {home}.' });
  assert.equal(plan.homePlan.settings['.tool/config.json'], { trusted: { [dir]: true } });
  assert.match(plan.homePlan.prompts.tool, 'My rules.');
  assert.equal(hostsOf(plan), { TOOL_KEY: 'https://a.test,https://b.test' });
  assert.not.match(allInside(plan), KEY);
  assert.equal(plan.warnings, []);
  assert.ok(protectedPaths(await planOf(world, 'claude'), world.env).includes(join(dir, '.toolrc')));
});

test('a key with no host to go to is named, and stays outside', async () => {
  const world = userWith({}, { settings: `${TOOL}key_variables = ["TOOL_KEY"]`, env: { TOOL_KEY: KEY } });
  const plan = await hiddenPlanOf(world, 'tool');
  assert.match(plan.warnings.join(), 'Name one in agents.tool.model_hosts');
  assert.not.match(allInside(plan), KEY);
});

test("a variant on another provider gets that provider's key, and none of the usual ones", async () => {
  const usual = {
    ANTHROPIC_API_KEY: 'usual-key',
    ANTHROPIC_BASE_URL: 'https://usual.test',
    CLAUDE_CODE_USE_BEDROCK: '1',
  };
  const world = userWith({}, { settings: GLM, env: { ...usual, Z_KEY: KEY } });
  saveSignIn(world, 'claude', { env: { CLAUDE_CODE_OAUTH_TOKEN: 'usual-token' } });
  const plan = await hiddenPlanOf(world, 'glm');
  assert.equal(hostsOf(plan), { Z_KEY: 'https://z.test' });
  assert.is(plan.env.ANTHROPIC_BASE_URL, 'https://z.test/api');
  assert.match(plan.env.ANTHROPIC_AUTH_TOKEN, /^sandmux0/);
  assert.not.match(allInside(plan), /usual|real-key|BEDROCK/);
  assert.equal(plan.warnings, []);

  const { env } = await planOf(world, 'glm', { runtime: 'host' });
  assert.equal(
    [env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_API_KEY, env.ANTHROPIC_BASE_URL],
    [KEY, '', 'https://z.test/api'],
  );
  assert.not.ok(env.CLAUDE_CODE_USE_BEDROCK);

  const keyless = await hiddenPlanOf(userWith({}, { settings: GLM, env: usual }), 'glm');
  assert.match(keyless.warnings.join(), 'glm has no credentials. Put Z_KEY in');
});

test("on the host a variant is refused where the agent's own settings would send its key elsewhere", async () => {
  const files = { '.claude/settings.json': { env: { ANTHROPIC_BASE_URL: 'https://usual.test' } } };
  const world = userWith(files, { settings: GLM, env: { Z_KEY: KEY } });
  assert.match(await failureOf(() => planOf(world, 'glm', { runtime: 'host' })), '~/.claude/settings.json');
  assert.equal(hostsOf(await hiddenPlanOf(world, 'glm')), { Z_KEY: 'https://z.test' });
});

test("a variant on the same provider shares its base's sign-in, and a sandbox holds only one of the two", async () => {
  const settings = '[sandbox]\nagents = ["claude"]\n[agents.quick]\nextends = "claude"\nargs = ["--effort", "low"]';
  const world = userWith({}, { settings });
  saveSignIn(world, 'claude', { env: { CLAUDE_CODE_OAUTH_TOKEN: KEY } });
  const plan = await planOf(world, 'quick');
  assert.equal([plan.agents, plan.env.CLAUDE_CODE_OAUTH_TOKEN], [['quick'], KEY]);
  assert.match(plan.warnings.join(), 'claude is not set up in this sandbox');
});

test('--model reaches every built-in agent, and takes the place of the one in args', async () => {
  const world = userWith({}, { settings: '[agents.claude]\nargs = ["--model", "opus", "--verbose"]' });
  for (const name of ['claude', 'codex', 'gemini', 'opencode']) {
    const line = (await planOf(world, name, { model: 'big' })).argv.join(' ');
    assert.equal(line.match(/--model \w+/g), ['--model big'], name);
  }
  assert.is((await planOf(world, 'vibe', { model: 'big' })).env.VIBE_ACTIVE_MODEL, 'big');
  assert.match(await failureOf(() => planOf(world, 'claude', { model: '--verbose' })), "is not a model's name");
});

test('a plan without entries, as an earlier release made it, has the shipped agent', () => {
  assert.is(agentOf({ agent: 'claude' }), agents.claude);
});

test('extra instructions add up below the instruction, which a profile or a flag can replace', async () => {
  const settings = `[sandbox]\ncustom_instruction = "One."\nextra_instructions = ["Two."]
    [profiles.adds]\nextra_instructions = ["Three."]
    [profiles.replaces]\nextends = "adds"\ncustom_instruction = "Other."`;
  const world = userWith({}, { settings });
  const given = async (request) => (await planOf(world, 'claude', request)).instruction;
  assert.is(await given({ profile: 'adds' }), 'One.\n\nTwo.\n\nThree.');
  assert.is(await given({ profile: 'replaces' }), 'Other.\n\nTwo.\n\nThree.');
  assert.is(await given({ instruction: 'Flag.' }), 'Flag.\n\nTwo.');
  assert.is(await given({ instruction: false }), null);
});

test.run();
