import { readFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { failureOf } from '../../fixtures/settings/index.ts';
import { SHIPPED, SHIPPED_FILE } from '../agents/shipped.ts';
import { findAgent } from '../agents/table.ts';
import { findAddress } from './address.ts';
import { combineAgents } from './agents.ts';
import { combineLayers } from './config.ts';
import { setSetting, unsetSetting } from './edit.ts';
import { readShipped } from './files.ts';
import { parseLayer } from './layer.ts';
import { inspectConfig, loadConfig } from './load.ts';
import { describeSources, valueAt } from './view.ts';

const test = tests('agents in the settings');

const shipped = parseLayer('built-in', readShipped());
const configOf = (user = '', project = '') =>
  combineLayers([
    shipped,
    parseLayer('user', { file: 'user.toml', text: user }),
    parseLayer('project', { file: 'project.toml', text: project }),
  ]);
const TOOL = '[agents.tool]\ncommand = "tool"\n';

test("the shipped entries pass the checks that a user's must, unchanged", () => {
  const layer = parseLayer('user', { file: SHIPPED_FILE, text: readFileSync(SHIPPED_FILE, 'utf8') });
  assert.equal(Object.fromEntries(layer.agents), structuredClone(SHIPPED));
  assert.equal(Object.keys(combineAgents([layer])), Object.keys(SHIPPED));
});

test('args and env add up through files and extends, and other keys are replaced', () => {
  const config = configOf(
    `default_agent = "FAST"
     [agents.claude]
     args = ["-a"]
     title = "Mine"
     [agents.work]
     extends = "Claude"
     args = ["-a"]
     env = { A = "1" }
     model_hosts = ["work.test"]
     [agents.fast]
     extends = "work"`,
    '[agents.Fast]\nargs = ["-b"]\nenv = ["B=2"]\nyolo_args = []',
  );
  const { base, title, entry, hosts, yolo } = findAgent('fast', config.agents);
  assert.equal([config.defaultAgent, base, title], ['fast', 'claude', 'fast']);
  assert.equal(
    [entry.args, entry.env, hosts.model, yolo.args],
    [['-a', '-a', '-b'], ['A=1', 'B=2'], ['work.test'], []],
  );
  const at = (key) => valueAt(config, findAddress(`agents.fast.${key}`));
  assert.equal([at('command').value, describeSources(at('command').from)], ['claude', 'built-in claude']);
  assert.equal(at('args').from.length, 3);
});

for (const [text, ...parts] of [
  ['[agents.tool]\ntitle = "T"', '1: agents.tool is not an agent', 'set its command or extends'],
  ['[agents."a/b"]\ncommand = "x"', 'is not a usable name'],
  [`${TOOL}waiting_pattern = "Allow? (y"`, '3: agents.tool.waiting_pattern is "Allow? (y"', 'missing closing )'],
  [`${TOOL}working_pattern = "x*|"`, 'agents.tool.working_pattern', 'matches any screen'],
  [`${TOOL}working_pattern = ".{0,999}x"`, 'agents.tool.working_pattern', 'too large'],
  [`${TOOL}failed_pattern = "Error(?!s)"`, 'agents.tool.failed_pattern', 'cannot look ahead'],
  [`${TOOL}history_file = "*a*a*a*a"`, 'agents.tool.history_file', 'at most three'],
  [`${TOOL}instruction_args = ["--system"]`, 'agents.tool.instruction_args', 'Put {text}'],
  [`${TOOL}model_hosts = ["https://a.test/v1"]`, 'agents.tool.model_hosts has', 'no scheme'],
  [`${TOOL}key_variables = ["KEY=x"]`, 'agents.tool.key_variables has', 'without its value'],
  [`${TOOL}state_dir = "a/../../etc"`, 'agents.tool.state_dir', 'below the home'],
  [`${TOOL}state_dir = "~"`, 'agents.tool.state_dir', 'below the home'],
  [`${TOOL}prompt_file = ".ssh/id_ed25519"`, 'agents.tool.prompt_file', 'Markdown'],
  [`${TOOL}files = { "../x" = "" }`, 'agents.tool.files', 'below the home'],
  [`${TOOL}state_dir = ".t"\nfiles = { ".t/a.json" = "{" }`, '4: agents.tool.files has ".t/a.json"', 'JSON'],
  [`${TOOL}credential_files = [".t/auth.json"]`, 'agents.tool.credential_files', 'not in state_dir'],
  [`${TOOL}resume_args = ["--resume", "{id}"]`, 'agents.tool.resume_args has an {id}', 'session_args'],
  [`${TOOL}interrupt_keys = ["Stop"]`, 'agents.tool.interrupt_keys has "Stop"', 'Escape'],
  ['[agents.a]\nextends = "cluade"', '2: agents.a.extends is "cluade"', 'Did you mean "claude"?'],
  ['[agents.a]\nextends = "b"\n[agents.b]\nextends = "a"', 'a → b → a'],
  ['[agents.a]\nextends = "vibe"\nbase_url = "https://a.test"', '3: agents.a.base_url would not reach Vibe'],
  ['[agents.codex]\nextends = "claude"', 'a name of its own'],
  [`default_agent = "tol"\n${TOOL}`, '1: default_agent is "tol"', 'Did you mean "tool"?'],
  ['[profiles.p]\nagents = ["codex", "tool"]', '2: profiles.p.agents has "tool"'],
]) {
  test(`it refuses ${text.replace(TOOL, '').replaceAll('\n', ' ')}`, async () => {
    const failure = await failureOf(() => configOf(text));
    for (const part of parts) assert.match(failure, part);
  });
}

test('config set defines an agent key by key, and unset removes it', async () => {
  const { env, settingsFile } = new World({ git: false });
  assert.match(await failureOf(() => setSetting(settingsFile, 'agents.tool.title', 'T')), 'set its command');
  await setSetting(settingsFile, 'agents.tool.command', 'tool');
  await setSetting(settingsFile, 'agents.tool.files', { old: '' });
  await setSetting(settingsFile, 'agents.tool.files', { '.tool/a.txt': 'one\ntwo' });
  await setSetting(settingsFile, 'default_agent', 'tool');
  assert.equal(loadConfig(env).agents.tool.files, { '.tool/a.txt': 'one\ntwo' });
  assert.match(await failureOf(() => unsetSetting(settingsFile, 'agents.tool')), 'default_agent');
  await unsetSetting(settingsFile, 'default_agent');
  await unsetSetting(settingsFile, 'agents.tool');
  assert.is(loadConfig(env).agents.tool, undefined);
});

const CLAUDE_KEYS = 'CLAUDE_CODE_OAUTH_TOKEN, ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN or saved sign-in';

for (const [what, text, ...routes] of [
  [
    'defines one',
    `${TOOL}key_variables = ["GH_TOKEN"]\nmodel_hosts = ["a.test", "b.test"]`,
    'tool sends your GH_TOKEN to a.test, b.test',
  ],
  [
    'extends one',
    '[agents.glm]\nextends = "claude"\nbase_url = "https://z.test/api"\nkey_variables = ["Z_KEY"]',
    'glm sends your Z_KEY to z.test',
  ],
  [
    'extends one and keeps its keys',
    '[agents.glm]\nextends = "claude"\nenv = ["ANTHROPIC_BASE_URL=https://z.test"]',
    `glm sends your ${CLAUDE_KEYS} to z.test,`,
  ],
  [
    "changes a built-in one's hosts",
    '[agents.claude]\nmodel_hosts = ["z.test"]',
    `claude sends your ${CLAUDE_KEYS} to z.test,`,
    `mine sends your ${CLAUDE_KEYS} to z.test,`,
  ],
  [
    'changes where tokens are refreshed',
    '[agents.codex]\ntoken_urls = ["z.test/token"]',
    'codex sends your CODEX_API_KEY, OPENAI_API_KEY or saved sign-in to api.openai.com, chatgpt.com, z.test (was',
  ],
  ['changes no key or host', '[agents.claude]\nworking_pattern = "busy"'],
]) {
  test(`the trust question shows which keys go where when a project ${what}`, async () => {
    const world = new World({ git: false, settings: '[agents.mine]\nextends = "claude"' });
    world.write('sandbox.toml', text);
    const { config, untrusted } = inspectConfig(world.env, world.project);
    assert.equal(Object.keys(config.agents), ['mine']);
    const shown = untrusted.changes.filter((line) => line.includes(' sends your '));
    assert.equal(
      shown.map((line, index) => line.slice(0, routes[index]?.length)),
      routes,
    );
    await untrusted.trust();
    assert.is(Object.keys(loadConfig(world.env, world.project).agents).length, 2);
  });
}

test.run();
