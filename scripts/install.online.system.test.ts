import { execa } from 'execa';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { checkout, scratch, tests } from '../fixtures/harness/index.ts';
import { isolate } from './test-runner/isolate.ts';

const test = tests('installed elsewhere');
const NEWEST = '/var/cache/sandmux-tests/newest/bin';
const npm = (cwd, ...args) => execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

/** A repository of the checkout's files as they are now, away from any `node_modules`. */
async function copyOfCheckout(name) {
  const copy = join(scratch, name);
  mkdirSync(copy);
  const script = `git -c safe.directory='*' ls-files -zco --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -xC "$0"
    cd "$0"; git init -q; git add .; git -c user.name=Test -c user.email=test@example.com commit -qm Copy`;
  await execa('sh', ['-ec', script, copy], { cwd: checkout });
  return copy;
}

/** The agents run in a network of their own, while this file keeps the machine's for npm. */
async function passesTheMainJob(env) {
  const { ok, output } = await isolate('src/main-job.test.ts', 300_000, { env: { ...env, ONLY: '' } });
  assert.ok(ok, output);
  assert.match(output, /Passed: +[1-9]/);
}

test("npm pack's tarball runs the main job", async () => {
  const copy = await copyOfCheckout('packed');
  symlinkSync(join(checkout, 'node_modules'), join(copy, 'node_modules'));
  await npm(copy, 'pack');
  const tarball = join(
    copy,
    readdirSync(copy).find((name) => name.endsWith('.tgz')),
  );
  await npm(scratch, 'install', '--global', '--prefix', join(scratch, 'global'), tarball);
  await passesTheMainJob({ INSTALLED_SANDMUX: join(scratch, 'global/bin/sandmux') });
});

test('an install from a git URL runs the main job', async () => {
  const project = join(scratch, 'from-git');
  mkdirSync(project);
  await npm(project, 'install', '--prefix', project, `git+file://${await copyOfCheckout('repository')}`);
  await passesTheMainJob({ INSTALLED_SANDMUX: join(project, 'node_modules/.bin/sandmux') });
});

test.where(existsSync(NEWEST))('the main job runs on the newest tmux and the current Node LTS', async () => {
  const bin = join(scratch, 'newest');
  mkdirSync(bin);
  for (const name of ['tmux', 'node']) symlinkSync(join(NEWEST, name), join(bin, name));
  await passesTheMainJob({ PATH: `${bin}:${process.env.PATH}` });
});

test.run();
