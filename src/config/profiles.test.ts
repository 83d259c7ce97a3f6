import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { failureOf } from '../../fixtures/settings/index.ts';
import { combineLayers } from './config.ts';
import { readShipped } from './files.ts';
import { parseLayer } from './layer.ts';
import { listProfiles, resolveProfile } from './profiles.ts';

const test = tests('profiles');

const configOf = (user = '', project = '') =>
  combineLayers([
    parseLayer('built-in', readShipped()),
    parseLayer('user', { file: 'user.toml', text: user }),
    parseLayer('project', { file: 'project.toml', text: project }),
  ]);
const settingsOf = (name, user?, project?) => resolveProfile(configOf(user, project), name).settings;

for (const [name, roles, ...expected] of [
  ['default', [], undefined, 'restricted', [], undefined, undefined],
  ['coding', ['back', 'front'], 2048, 'restricted', [5432, 6379, 8000, 8080, 3000, 3001], 50, 3600],
  ['research', ['design', 'persona', 'lessons'], 512, 'open', [], 10, 1800],
  ['batch', ['ba'], 1024, 'denied', [], 20, 2400],
  ['deploy', ['ops'], 4096, 'restricted', [443, 8080, 5432], 100, 1800],
  ['review', ['qa', 'review', 'audit', 'visit'], 1024, 'denied', [], 30, 3600],
  ['ai-jail', [], undefined, 'open', [], undefined, undefined],
]) {
  test(`the built-in profile ${name} and its roles`, () => {
    const config = configOf();
    assert.equal(listProfiles(config).find((profile) => profile.name === name).roles, roles);
    for (const asked of [name, ...roles]) {
      const { settings: s, ...rest } = resolveProfile(config, asked);
      assert.equal(rest, { name, warnings: [] });
      assert.equal([s.disk, s.network, s.allowed_ports, s.max_processes, s.timeout], expected);
    }
  });
}

test('default has the usual registries and leaves the mode to the user; review cannot write', () => {
  assert.is(settingsOf('default').allowed_domains.join(' '), '@npm @yarn @pypi @crates @go @maven @rubygems @github');
  assert.is(settingsOf(undefined, '[sandbox]\nnetwork = "denied"').network, 'denied');
  const { workspace, disallowed_tools } = settingsOf('qa');
  assert.equal([workspace, disallowed_tools], ['read-only', ['Write', 'Edit']]);
});

test('each layer wins over those before it', () => {
  const [user, project] = ['[sandbox]\ndisk = 1\n', '[sandbox]\ndisk = 2\n'];
  const profile = (disk) => `[profiles.coding]\ndisk = ${disk}`;
  assert.is(settingsOf('default', user).disk, 1);
  assert.is(settingsOf('default', user, project).disk, 2);
  assert.is(settingsOf('coding', user, project).disk, 2048);
  assert.is(settingsOf('coding', user + profile(3), project).disk, 3);
  assert.is(settingsOf('coding', user + profile(3), project + profile(4)).disk, 4);
  assert.is(settingsOf('coding', profile(false)).disk, undefined);
});

test('a profile lies on top of every layer of the one that it extends, and takes none of its roles', () => {
  const user = '[profiles.work]\nextends = "back"\ndisk = 7';
  const config = configOf(user, '[profiles.coding]\ndisk = 8\ncpus = 2');
  const { disk, cpus, timeout } = resolveProfile(config, 'work').settings;
  assert.equal([disk, cpus, timeout], [7, 2, 3600]);
  assert.is(resolveProfile(config, 'back').name, 'coding');
});

test('lists add up, and of equal entries the later keeps its place', () => {
  const user = '[sandbox]\nenv = ["A=1"]\n[profiles.p]\nenv = ["A=1"]\n[agents.codex]\nargs = ["-c", "a"]';
  const project = '[sandbox]\nenv = ["A=2"]\n[agents.codex]\ncommand = "cx"\nargs = ["-c", "b"]';
  assert.equal(settingsOf('p', user, project).env, ['A=2', 'A=1']);
  assert.equal(configOf(user, project).agents.codex, { command: 'cx', args: ['-c', 'a', '-c', 'b'] });
});

test("a profile's instruction replaces the global one, empty inherits it, and false means none", () => {
  const user = `sandbox.custom_instruction = "global"
    profiles.own.custom_instruction = "own"
    profiles.empty.custom_instruction = ""
    profiles.none.custom_instruction = false`;
  const found = ['own', 'empty', 'none', 'coding'].map((name) => settingsOf(name, user).custom_instruction);
  assert.equal(found, ['own', 'global', undefined, 'global']);
});

test('a built-in profile that is looser than [sandbox] warns, unless the user chose that', () => {
  const warnings = (name, user) => resolveProfile(configOf(user), name).warnings;
  const strict = '[sandbox]\nnetwork = "restricted"\ndisk = 1024\n';
  assert.is(warnings('research', strict).length, 1);
  assert.match(warnings('research', strict)[0], 'sandmux config set profiles.research.network restricted');
  assert.match(warnings('mine', `${strict}[profiles.mine]\nextends = "coding"`)[0], 'coding sets disk = 2048');
  assert.equal(warnings('batch', strict), []);
  assert.equal(warnings('research', `${strict}[profiles.research]\nnetwork = "open"`), []);
});

test('a later file takes a role over, and a profile that hides a role says so', () => {
  assert.is(resolveProfile(configOf('[profiles.mine]\nroles = ["ops"]'), 'OPS').name, 'mine');
  assert.match(resolveProfile(configOf('[profiles.qa]\ndisk = 1'), 'qa').warnings[0], 'profiles.qa.extends review');
});

test("names of JavaScript's own are names like any other", async () => {
  assert.is(settingsOf('constructor', '[profiles.constructor]\ndisk = 5').disk, 5);
  assert.match(await failureOf(() => settingsOf('toString')), 'there is no profile or role "toString"');
  assert.match(await failureOf(() => configOf('[profiles.__proto__]\ndisk = 5')), 'is not a usable name');
  assert.match(await failureOf(() => configOf('[__proto__]\ndisk = 5')), '__proto__ is not a setting');
  assert.match(await failureOf(() => configOf('sandbox.constructor = 5')), 'constructor is not a setting');
  assert.is(configOf().agents.constructor, undefined);
});

test('an unknown profile suggests the nearest', async () => {
  assert.match(await failureOf(() => settingsOf('reserch')), 'Did you mean "research"?');
});

test.run();
