import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { checkThrowaway } from '../../../fixtures/throwaway.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';

const test = tests('a throwaway workspace');

test("writes succeed inside, and never reach the user's files", () => checkThrowaway(new World(), 'bwrap'));

test("sandmux's own settings stay hidden in the copy of a repository of dotfiles", async () => {
  const world = new World();
  world.write('keys', 'KEY=secret\n', 0o600);
  await world.sh('mkdir -p ~/.config/sandmux && ln -s "$PWD/keys" ~/.config/sandmux/.env');
  assert.is(await world.ok(['run', '-p', 'inspect', 'sh', '-c', 'cat README.md keys; true']), 'A project.');
});

test("inspect is review with that workspace, and gives way to a user's own profile or role of that name", () => {
  const world = new World({ git: false });
  const settingsOf = (name, file = '') => {
    world.write(world.settingsFile, file);
    return resolveProfile(loadConfig(world.env), name).settings;
  };
  assert.equal(settingsOf('inspect'), { ...settingsOf('review'), workspace: 'throwaway' });
  assert.is(settingsOf('inspect', '[profiles.inspect]\ntimeout = 60').workspace, 'throwaway');
  assert.equal(settingsOf('inspect', '[profiles.inspect]\nextends = "coding"'), settingsOf('coding'));
  assert.is(settingsOf('inspect', '[profiles.mine]\nroles = ["inspect"]').workspace, 'read-write');
});

test.run();
