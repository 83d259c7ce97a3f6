import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, takeTurn, TWENTY_LINES } from '../../../fixtures/review.ts';
import { addSshSite } from '../../../fixtures/sshd/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('work at a site');
const MB = 1_000_000;

async function twoMachines(settings: string) {
  const world = new World({ settings });
  const host = await addSshSite(world);
  const agent = installStandIn(host.world, 'claude');
  const here = installStandIn(world, 'claude');
  const there = (name: string, script: string) => world.ok(['shell', name, 'sh', '-ec', script]);
  const refused = async (...args: string[]) => {
    const { code, stdout, stderr } = await world.sandmux(args);
    assert.ok(code !== 0, `sandmux ${args.join(' ')} succeeded: ${stdout}`);
    return stderr;
  };
  const changed = async (name: string, ...options: string[]) =>
    (await world.json(['diff', name, '--json', '--stat', ...options])).files.map(({ path }) => path);
  const assertNothingLeft = async () => {
    const atSite =
      "find . -path '*/sandmux-sites*' -o -path '*/checkpoints/*' -o -path '*/homes/*' -o -path '*/sessions/*'";
    assert.is(await host.sh(atSite), '');
    assert.is(
      await world.sh('git for-each-ref refs/sandmux; git worktree list | sed 1d; find ../sandmux-worktrees/* || :'),
      '',
    );
    assert.equal(readdirSync(`${world.dataDir}/checkpoints`), []);
  };
  return { world, host, agent, here, there, refused, changed, assertNothingLeft };
}

test.asRoot(
  'the project goes as it is, once, and the work comes back beside what the user has not committed',
  async () => {
    const settings = '[sandbox]\ncopy_files = ["deps"]\ncheck = "test -e deps/big && test ! -e broken"\n';
    const { world, host, there, refused, changed, assertNothingLeft } = await twoMachines(settings);
    await world.sh('git init -q ../lib; cd ../lib; echo library > code; git add .; git commit -qm Library');
    await world.sh('git -c protocol.file.allow=always submodule -q add ../lib lib');
    await commitFiles(world, { '.gitignore': 'deps\n', lines: TWENTY_LINES, gone: '', history: randomBytes(MB) });
    await world.sh('git tag v1; rm gone; echo mine >> README.md; echo KEY=1 > .env; echo "*.tmp" >> .git/info/exclude');
    for (const name of ['deps/big', 'notes']) world.write(name, randomBytes(MB));
    const status = await world.sh('git status --short');

    const started = await world.sandmux(['new', '--on', 'big', 'claude']);
    assert.equal(
      [started.stdout, /\.env stays on this machine/.test(started.stderr)],
      ['claude\n', true],
      started.stderr,
    );
    const files = 'cat README.md lib/code; cksum history notes deps/big; ls gone 2>&1; git describe --tags --abbrev=0';
    assert.is(await there('claude', `set +e; ${files}; test ! -e .env`), await world.sh(`set +e; ${files}`));
    const sent = host.link.counts.up;
    assert.ok(sent > 3 * MB);
    world.write('deps/small', 'new');
    await world.ok(['new', '--on', 'big', '-w', 'second', 'claude']);
    assert.ok(host.link.counts.up - sent < 50_000, `the second session sent ${host.link.counts.up - sent} bytes`);
    assert.is(await there('second', 'cat deps/small'), 'new');

    await takeTurn(world, 'claude', 'sed -i 1s/.*/first/ lines; touch a.tmp');
    await takeTurn(world, 'claude', 'touch broken');
    const received = host.link.counts.down;
    assert.equal([await changed('claude'), await changed('claude', '--turn')], [['broken', 'lines'], ['broken']]);
    assert.ok(host.link.counts.down - received < 50_000);
    assert.match(await refused('rm', 'claude'), /exists nowhere else\n +broken \(added, not committed\)/);
    assert.match(await refused('check', 'claude'), 'fails the check');
    assert.is((await world.session('claude')).check, 'failed');
    assert.match(await world.ok(['undo', 'claude']), /^delete +broken/);
    assert.equal((await world.json(['undo', 'claude', '--list', '--json'])).at(-1).kind, 'undo');

    await world.ok(['merge', 'claude', '-m', 'First line']);
    assert.is(await world.sh('git status --short'), status);
    assert.is(await world.sh('git log --format=%s v1..; git diff --name-only v1 HEAD'), 'First line\nlines');
    assert.is(await there('claude', 'git status --short; git log -1 --format=%s'), 'First line');
    assert.equal([(await world.session('claude')).merged, (await world.session('second')).behind], [true, 1]);

    await takeTurn(world, 'second', 'echo theirs >> README.md');
    assert.match(await refused('merge', 'second'), 'builds on your changes to README.md, which you have not committed');
    assert.is(await world.sh('git status --short'), status);
    await world.sh('git commit -qm Mine README.md');
    assert.match(
      (await world.sandmux(['sync', 'second'])).stderr,
      'no longer has your uncommitted changes to gone, notes',
    );
    assert.is(await there('second', 'head -1 lines; ls gone; git status --short; test ! -e notes'), 'first\ngone');
    await world.ok(['merge', 'second', '--rm']);
    assert.is(world.read('README.md'), 'A project.\nmine\ntheirs\n');
    assert.is(await world.sh('git log --format=%s -- notes'), '');

    await world.ok(['stop', 'claude']);
    assert.match(await world.ok(['prune']), /removed claude +merged/);
    assert.is(await world.sh('git branch --format="%(refname:short)"'), 'main');
    await assertNothingLeft();
  },
);

test.asRoot(
  "a conflict is mended at the site, and neither a cut link nor the site's commits cost any work",
  async () => {
    const { world, host, agent, there, refused, changed, assertNothingLeft } = await twoMachines(
      '[sandbox]\ngit = "read-write"\n',
    );
    await commitFiles(world, { lines: TWENTY_LINES, 'far/file': '', history: randomBytes(MB) });
    await world.sh('git sparse-checkout set near');
    void host.link.cutAfter('up', MB / 2);
    await refused('new', '--on', 'big', '-w', 'a', 'claude');
    assert.equal([await world.json(['list', '--json']), await world.sh('git branch --list a')], [[], '']);
    host.link.restore();
    await until('the link', async () => / reachable/.test(await world.ok(['site', 'list'])));
    const { dir } = await world.json(['new', '--json', '--on', 'big', '-w', 'a', 'claude']);
    await takeTurn(
      world,
      'a',
      `sed -i 1s/.*/agent/ lines; git commit -qam Agent; head -c ${3 * MB} /dev/urandom > far/file`,
    );
    const gitFiles = `find .git ${world.dataDir}/checkpoints -type f -size +100k; git rev-parse a`;
    const before = await world.sh(gitFiles);
    void host.link.cutAfter('down', MB);
    assert.match(await refused('diff', 'a'), 'was lost while the work of a was being fetched');
    assert.equal([await world.sh(gitFiles), existsSync(dir)], [before, false]);
    assert.match(await refused('rm', 'a'), 'may have work that exists only at big');
    host.link.restore();
    await until('the link', async () => (await world.session('a')).reachable);
    assert.equal(await changed('a'), ['far/file', 'lines']);
    assert.is(await world.sh('git log -1 --format=%s a'), 'Agent');
    assert.equal([await there('a', 'wc -c < far/file'), statSync(`${dir}/far/file`).size], [`${3 * MB}`, 3 * MB]);

    await commitFiles(world, { lines: TWENTY_LINES.replace('line 1', 'user') });
    assert.match(await refused('merge', 'a', '--mend'), /conflicts with main in lines[^]*Asked a to mend it/);
    await world.ok(['wait', 'a']);
    assert.match(agent.prompts().at(-1), 'Your work conflicts with main');
    assert.equal((await world.session('a')).conflicts, [{ with: 'main', files: ['lines'] }]);
    assert.match(await there('a', 'head -2 lines'), '<<<<<<< a\nagent');
    await takeTurn(world, 'a', "sed -i '/^[<=>]/d' lines");
    await world.ok(['merge', 'a']);
    assert.match(world.read('lines'), /^agent\nuser\nline 2\n/);

    await world.sh('echo mine > mine; git add mine; git commit -qm Mine', { cwd: dir });
    await takeTurn(world, 'a', 'git commit -q --allow-empty -m Theirs');
    assert.match(await refused('diff', 'a'), 'a has commits from this machine that a does not have at big');
    assert.is(await world.sh('git log -1 --format=%s a; git branch a-before a'), 'Mine');
    assert.equal([await changed('a'), await there('a', 'cat mine')], [['mine'], 'mine']);
    rmSync(dir, { recursive: true });
    assert.equal([await changed('a'), await there('a', 'cat mine')], [['mine'], 'mine']);
    await world.ok(['commit', 'a', '-m', 'Last']);

    const tree = `printf '100644 blob %s\\t.git\\n' $(git rev-parse HEAD:mine) | git mktree`;
    await there(
      'a',
      `git branch side $(git commit-tree -m Side HEAD^{tree})
    git update-ref HEAD $(git commit-tree -p $(git commit-tree -p HEAD -m Odd $(${tree})) -m Even HEAD^{tree})`,
    );
    assert.match(await refused('merge', 'a'), /fails git's checks, and none of it was taken[^]*hasDotgit/);
    await there('a', 'git reset -q HEAD~2; git commit -q --allow-empty -m Unfetched');
    assert.match(await refused('rm', 'a'), 'side (commits that are only there)');
    await there('a', 'git branch -qf side; git commit -q --allow-empty -m Final');
    assert.match((await world.sandmux(['rm', 'a'])).stderr, 'the branch a stays');
    assert.is(await world.sh('git log -1 --format=%s a'), 'Final');

    await world.ok(['new', '--on', 'big', '-w', 'a', 'claude']);
    assert.is(await there('a', 'git log -1 --format=%s'), 'Final');
    host.link.cut();
    assert.match((await world.sandmux(['rm', '--force', 'a'])).stderr, 'a may still run at big');
    host.link.restore();
    await until('prune to reach the site', async () => /removed big\//.test((await world.sandmux(['prune'])).stdout));
    await assertNothingLeft();
  },
);

test.asRoot(
  'groups, forks, reviews, pull requests and the dashboard work from a subfolder of a shallow clone',
  async () => {
    const { world, here, there, refused, changed } = await twoMachines(
      '[sandbox]\ncheck = "test -e done"\ngit = "read-write"\n',
    );
    await commitFiles(world, { 'app/main': 'app\n' });
    await world.sh(
      `git clone -q --bare . ../shop.git; rm -rf .git app README.md; git clone -q --depth 1 file://${world.home}/shop.git .`,
    );
    const reply = '{"type":"assistant","message":{"content":[{"type":"text","text":"all done"}]}}';
    const task = ['--until-check', '1', '--prompt', `[[run touch done]] [[save ${reply}]]`, 'claude'];
    await world.ok(['new', '--on', 'big', '--dir', 'app', '-w', 'try', '--count', '2', ...task]);
    for (const name of ['try-1', 'try-2']) await world.ok(['wait', name]);
    await takeTurn(world, 'try-2', 'echo more >> main');
    const rows = (await world.json(['compare', 'try', '--json'])).map(({ added, check, answer }) => [
      added,
      check,
      answer,
    ]);
    assert.equal(rows, [
      [0, 'passed', 'all done'],
      [1, 'passed', 'all done'],
    ]);

    await world.ok(['fork', 'try-2', 'copy']);
    await world.ok(['wait', 'copy']);
    assert.is(
      await there('copy', 'git status --short; cat ~/.claude/projects/*/*.jsonl | grep -c "all done"'),
      'M main\n?? done\n3',
    );
    assert.equal(await changed('copy'), ['app/done', 'app/main']);
    await world.ok(['pr', 'copy', '-m', 'Proposed']);
    assert.is(await world.sh('git -C ../shop.git log -1 --format=%s copy'), 'Proposed');
    await world.ok(['review', 'copy']);
    await until('the reviewer to be asked', () => here.prompts().some((text) => text.includes('+more')));
    await there(
      'copy',
      'git update-ref HEAD $(git commit-tree -p HEAD -m Link $(printf "120000 blob %s\\tapp" $(printf .. | git hash-object -w --stdin) | git mktree))',
    );
    assert.match(await refused('diff', 'copy'), 'its folder app has become a link or a file');
    await world.ok(['rm', '--force', 'copy-review', 'copy']);

    assert.match(await world.ok(['pick', 'try-2']), 'Merged try-2 into main. Removed try-1.');
    assert.is(world.read('app/main'), 'app\nmore\n');
    await takeTurn(world, 'try-2', 'echo again >> main');
    const terminal = await world.dashboard({ columns: 140, rows: 30 });
    await terminal.sees(/try-2 .*\+1/);
    await terminal.press('D');
    await terminal.sees('+again');
    await terminal.press('u');
    await terminal.sees('Return the files to checkpoint');
    await terminal.press('y');
    await terminal.sees('Press u to take that back');
    assert.is(await there('try-2', 'tail -1 main'), 'more');

    await world.sh('git config remote.origin.promisor true');
    assert.match(await refused('new', '--on', 'big', 'claude'), 'is a partial clone');
  },
);

test.asRoot('the content of files in Git LFS goes both ways, once, and only under its own hash', async () => {
  const { world, host, there, refused } = await twoMachines('[sandbox]\ngit = "read-write"\n');
  await world.sh('git lfs install; git lfs track "*.bin"');
  await commitFiles(world, { 'old.bin': randomBytes(MB) });
  world.write('mine.bin', 'not committed');
  await world.ok(['new', '--on', 'big', '-w', 'a', 'claude']);
  const sent = host.link.counts.up;
  await world.ok(['new', '--on', 'big', '-w', 'b', 'claude']);
  assert.ok(host.link.counts.up - sent < 50_000);
  assert.is(await there('b', 'cksum *.bin; git status --short'), await world.sh('cksum *.bin'));

  await takeTurn(world, 'a', 'echo first > new.bin; git add .; git commit -qm New; echo second > new.bin');
  await world.ok(['merge', 'a']);
  assert.is(
    await world.sh('git show HEAD~:new.bin | git lfs smudge; cat new.bin; git lfs fsck'),
    'first\nsecond\nGit LFS fsck OK',
  );
  await world.ok(['sync', 'b']);
  assert.is(await there('b', 'cat new.bin; git status --short'), 'second');

  await there(
    'b',
    `echo third > new.bin; git commit -qam Third; id=$(sha256sum < new.bin | cut -c1-64)
    echo wrong > $(find $(git rev-parse --git-common-dir)/lfs/ -name $id)`,
  );
  assert.match(await refused('merge', 'b'), 'sent the wrong content for the Git LFS object');
  assert.is(world.read('new.bin'), 'second\n');
});

test.run();
