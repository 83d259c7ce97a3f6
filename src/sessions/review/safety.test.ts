import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, workOn } from '../../../fixtures/review.ts';

const test = tests('git on the host runs nothing from the workspace');
const HOOKS =
  'pre-commit commit-msg post-commit post-checkout post-merge pre-merge-commit post-index-change reference-transaction pre-auto-gc';

/** A script that leaves a marker where only the host can write, and otherwise passes its input on. */
function markerScript(world) {
  const markers = join(world.root, 'markers');
  mkdirSync(markers);
  const script = `#!/bin/sh\ntouch "${markers}/\${1##*/}-\${0##*/}" 2>/dev/null\ncase $1 in clean|smudge) cat;; esac\n`;
  return { script, found: () => readdirSync(markers) };
}

const configure = (run) => `git config core.fsmonitor '${run} fsmonitor'; git config core.pager '${run} pager'
  for name in x a=b; do git config "filter.$name.clean" '${run} clean'; git config "filter.$name.smudge" '${run} smudge'; done
  git config diff.external '${run} diff'; git config diff.x.textconv '${run} textconv'; git config merge.x.driver '${run} merge'
  git config gpg.program '${run}'; git config log.showSignature true`;
const ATTRIBUTES = '*.txt filter=x diff=x merge=x\n*.md filter=a=b\n';

test('planted hooks, filters and nested configuration leave no marker', async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "true"\nunprotected_paths = ["hooks"]\n' });
  const { script, found } = markerScript(world);
  world.write('run', script, 0o755);
  for (const hook of HOOKS.split(' ')) world.write(`hooks/${hook}`, script, 0o755);
  await commitFiles(world, { '.gitattributes': ATTRIBUTES, 'list.txt': '1\n2\n3\n4\n5\n6\n' });
  await world.sh(
    `git clone -q . lib; git add lib 2>/dev/null; git commit -qm Nested; ${configure('./run')}; git config core.hooksPath hooks`,
  );
  const nest = `for dir in lib new; do (mkdir -p $dir; cd $dir; git init -q; cp ../run ../.gitattributes .; echo 1 > n.txt
    git add .; git -c user.name=A -c user.email=a@b commit -qm Nested; ${configure('./run')}; echo 2 > n.txt); done`;
  await workOn(world, 'a', `sed -i s/1/one/ list.txt; echo more >> README.md; ${nest}`);
  await workOn(world, 'b', 'sed -i s/6/six/ list.txt');
  await world.ok(['new', '-n', 'shared', 'sh', '-c', 'echo x > shared.txt; echo 3 > lib/list.txt']);
  await world.untilStatus('shared', 'stopped');

  for (const name of ['a', 'shared']) {
    assert.match(await world.ok(['diff', name]), 'diff --git');
    await world.ok(['undo', name, '--yes']);
    await world.ok(['undo', name, '--yes']);
    await world.ok(['commit', name, '-m', 'Work']);
  }
  await world.ok(['merge', 'a', 'b']);
  assert.is(world.read('list.txt'), 'one\n2\n3\n4\n5\nsix\n');
  assert.match((await world.sandmux(['rm', 'a'])).stderr, 'lib (a submodule with changes)');
  await world.ok(['rm', '--force', 'a', 'b', 'shared']);
  assert.equal(found(), []);

  await world.exec(['sh', '-c', 'touch list.txt; git commit -q --allow-empty -am Plain']);
  for (const marker of ['-pre-commit', 'clean-run', 'fsmonitor-run'])
    assert.ok(found().includes(marker), `plain git leaves ${marker}`);
});

test('a whole repository that a sandbox made leaves no marker at the next start', async () => {
  const world = new World({ git: false });
  const { script, found } = markerScript(world);
  world.write('run', script, 0o755);
  world.write('.gitattributes', ATTRIBUTES);
  const plant = `git init -q; git add .; git -c user.name=A -c user.email=a@b commit -qm First; ${configure(`${world.project}/run`)}
    for hook in ${HOOKS}; do cp run .git/hooks/$hook; done; git config branch.main.mergeOptions --squash`;
  await world.ok(['run', 'sh', '-ec', plant]);
  await workOn(world, 'a', 'echo x > new.txt');
  await world.ok(['merge', '--rm', 'a']);
  assert.is(world.read('new.txt'), 'x\n');
  assert.equal(found(), []);
});

test("the project's hooks run in a sandbox, where they can refuse or amend a commit but move no branch", async () => {
  const world = new World({ user: 'ordinary' });
  const hook = `test ! -e bad || { echo no bad files; exit 1; }
    git stash store "$(git stash create)"; git stash drop -q; git branch -f stolen; echo formatted > file; git add file`;
  world.write('.git/hooks/pre-commit', `#!/bin/sh -e\n${hook}\n`, 0o755);
  world.write('.git/hooks/commit-msg', '#!/bin/sh\nprintf "\\nChecked: yes\\n" >> "$1"\n', 0o755);
  const { dir } = await workOn(world, 'a', 'touch bad file');
  const refusal = await world.sandmux(['commit', 'a', '-m', 'Try']);
  assert.is(refusal.code, 1);
  assert.match(refusal.stderr, 'no bad files');
  await world.sh('rm bad', { cwd: dir });
  await world.ok(['commit', 'a', '-m', '#1 $(x)']);
  assert.is(await world.sh('git show --format="%an: %B" -s a'), 'Test: #1 $(x)\n\nChecked: yes');
  assert.is(
    await world.sh('git show a:file; git branch --list stolen; git status --porcelain', { cwd: dir }),
    'formatted',
  );
});

test("a clean filter is applied, in the sandbox, and the user's signature on the host", async () => {
  const world = new World();
  const signer = world.program('signer', 'cat >/dev/null; echo >&2; echo "[GNUPG:] SIG_CREATED " >&2; echo signature');
  await commitFiles(world, { '.gitattributes': 'secret filter=hide\n' });
  await world.sh(
    `git config filter.hide.clean 'tr a-y b-z'; git config commit.gpgSign true; git config --global gpg.program ${signer}`,
  );
  await workOn(world, 'a', 'echo abc > secret');
  await world.ok(['commit', 'a', '-m', 'Secret']);
  assert.is(await world.sh('git show a:secret'), 'bcd');
  assert.match(await world.sh('git cat-file commit a'), 'gpgsig signature');
});

test('a link in a writable git folder is not written through', async () => {
  const world = new World({ settings: '[sandbox]\ngit = "read-write"\n' });
  const target = join(world.home, 'target');
  await workOn(world, 'a', `touch file; ln -sf ${target} "$(git rev-parse --git-common-dir)/logs/refs/heads/a"`);
  assert.match((await world.sandmux(['commit', 'a', '-m', 'x'])).stderr, 'is reached through a link');
  assert.not(existsSync(target));
});

test.run();
