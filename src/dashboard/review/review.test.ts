import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, takeTurn, TWENTY_LINES, workOn } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('the review screen');
const edit = (line, text) => `sed -i '${line}s/.*/${text}/' list.txt`;

async function prompt(terminal, row, name, script) {
  await terminal.press(row, 'm');
  await terminal.sees(new RegExp(`[Pp]rompt.* ${name}`));
  await terminal.paste(`[[run ${script}]]`);
  await terminal.press('Enter');
}

async function merge(terminal, row, name) {
  await terminal.press(row, 'D');
  await terminal.sees(`Review ${name}`);
  await terminal.press('M');
  await terminal.sees(`Merge ${name} into main?`);
  await terminal.press('y');
}

test('of three sessions two conflict: the warning names them, two land, the third is stopped and then mended', async () => {
  const check = "! grep -q '<<<' list.txt && test $(wc -l < list.txt) = 20";
  const world = new World({ settings: `[sandbox]\ncheck = "${check}"\n` });
  const standIn = installStandIn(world, 'claude');
  await commitFiles(world, { 'list.txt': TWENTY_LINES });
  const work = { api: edit(2, 'from api'), docs: edit(19, 'from docs'), web: edit(2, 'from web') };
  for (const name of Object.keys(work)) await world.ok(['new', '-w', name, 'claude']);
  const terminal = await world.dashboard({ columns: 120, rows: 30 });
  for (const [index, name] of Object.keys(work).entries()) await prompt(terminal, String(index + 1), name, work[name]);

  await terminal.sees(/(\+1 [-−]1[^]*){3}/);
  await terminal.sees(/[Cc]onflicts? with api.*list\.txt/);
  const conflicts = (await world.json(['list', '--json'])).map((session) => session.conflicts);
  assert.equal(conflicts, [[{ with: 'web', files: ['list.txt'] }], [], [{ with: 'api', files: ['list.txt'] }]]);

  await merge(terminal, '1', 'api');
  await terminal.sees('Merged api into main.');
  await merge(terminal, '2', 'docs');
  await terminal.sees('Merged docs into main.');
  await merge(terminal, '3', 'web');
  await terminal.sees('web conflicts with main in list.txt');
  const landed = TWENTY_LINES.replace('line 2\n', 'from api\n').replace('line 19', 'from docs');
  assert.is(world.read('list.txt'), landed);
  assert.is(await world.sh(`${check}; git status --porcelain`), '');

  await terminal.press('m');
  await until('the agent to be asked', () =>
    standIn.prompts().some((text) => /conflicts with main[^]*- list\.txt/.test(text)),
  );
  const { dir } = await world.session('web');
  assert.match(world.read(join(dir, 'list.txt')), /<{7}.*\nfrom web\n={7}\nfrom api\n>{7}/);
  assert.match((await world.sandmux(['merge', 'web'])).stderr, 'web conflicts with main in list.txt');
  await takeTurn(world, 'web', "sed -i '2,6c from both' list.txt");
  await terminal.press('M');
  await terminal.sees('Merge web into main?');
  await terminal.press('y');
  await terminal.sees('Merged web into main.');
  assert.is(world.read('list.txt'), landed.replace('from api', 'from both'));
});

test('a check runs behind the dashboard with its output in view, and can be cancelled', async () => {
  const world = new World({
    settings:
      '[sandbox]\ncheck = "seq 100; echo testing $((6*7)); until test -e go; do sleep 0.05; done; exit $(cat go)"\n',
  });
  const { dir } = await workOn(world, 'api', 'touch new');
  const terminal = await world.dashboard();
  const begin = async () => {
    await terminal.press('M');
    await terminal.sees('Merge api into main?');
    await terminal.press('y');
    await terminal.sees(/Merging api[^]*100\n testing 42[^]*x cancel/);
  };
  const leave = async () => {
    await terminal.press('Escape');
    await terminal.sees(/checking api merged into main.*D on api/);
  };
  const finish = (status) => world.sh(`echo ${status} > draft; mv draft go`, { cwd: `${dir}.check` });
  const review = async () => {
    await terminal.press('D');
    await terminal.sees('Review api');
  };

  await review();
  await begin();
  await leave();
  await terminal.press('q');
  await terminal.sees('Quit during a merge?');
  await terminal.press('n', 'D');
  await terminal.sees('testing 42');
  await terminal.press('x');
  await terminal.sees('Cancelled the merge of api.');
  assert.equal([await world.sh('git log --format=%s'), existsSync(`${dir}.check`)], ['First', false]);

  await review();
  await begin();
  await leave();
  await finish(3);
  await terminal.sees('✗ api was not merged');
  await terminal.press('D');
  await terminal.sees(/with status 3[^]*\n 100\n testing 42[^]*m have the agent mend it/);
  await terminal.press('Home');
  await terminal.sees(/with status 3.*\n 1\n 2\n/);
  await terminal.press('Enter');

  await review();
  await begin();
  await leave();
  await finish(0);
  await terminal.sees('Merged api into main.');
  assert.is(await world.sh('git log --format=%s'), 'Work on api\nFirst');
});

test('it shows all changes or the last turn, and sends a comment on a hunk, undoes and commits', async () => {
  const world = new World();
  const standIn = installStandIn(world, 'claude');
  await commitFiles(world, { 'list.txt': TWENTY_LINES });
  await world.ok(['new', '-w', 'api', 'claude']);
  await takeTurn(world, 'api', `${edit(1, 'top')}; ${edit(20, 'bottom {bold}')}`);
  await takeTurn(world, 'api', "printf 'a\\0' > picture.png; seq 600000 > huge.txt; seq 200000 > long.txt");
  const terminal = await world.dashboard();
  await terminal.press('D');
  await terminal.sees(/all changes +4 files[^]*A huge\.txt +binary[^]*M list\.txt +\+2 -2[^]*larger than 2 MB/);

  await terminal.press('Down');
  await terminal.sees(/hunk 1 of 2[^]*-line 1\n.*\+top/);
  assert.match(await terminal.screen({ colours: true }), /\x1b\[(32|38;5;2)m\+top/);
  await terminal.press('n', 'm');
  await terminal.sees('Comment on list.txt');
  await terminal.type('Not bold, please');
  await terminal.press('Enter');
  const comment = await until('the comment to arrive', () => standIn.prompts().find((text) => text.includes('please')));
  assert.match(comment, /list\.txt[^]*-line 20\n\+bottom \{bold\}\n[^]*Not bold, please$/);
  assert.not.match(comment, '+top');

  await terminal.press('Down', 'Space');
  await terminal.sees(/long\.txt +file 3 of 4[^]* 20 \+20\n/);
  await terminal.press('t');
  await terminal.sees(/last turn +3 files/);
  await terminal.press('t', 'u');
  await terminal.sees(/checkpoint 2\?[^]*delete +huge\.txt/);
  await terminal.press('y');
  await terminal.sees(/all changes +1 file /);
  await terminal.press('c');
  await terminal.sees('Commit api');
  await terminal.type('Change two lines');
  await terminal.press('Enter');
  await terminal.sees('Committed');
  assert.is(await world.sh('git show --format=%s --name-only api'), 'Change two lines\n\nlist.txt');
});

test.run();
