import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { bringImages } from './images.ts';
import { filterPastes } from './pastes.ts';

const test = tests('pasted images');

const PNG = Buffer.from('\x89PNG\r\n\x1a\npicture', 'latin1');

test('every form of a dropped path is brought in, and nothing else is', () => {
  const world = new World({ git: false });
  const layout = {
    runDir: world.runtimeDir,
    mounts: [{ source: world.project, target: world.project, writable: true }],
  };
  mkdirSync(join(world.runtimeDir, 'pasted'));
  const bring = (text) => bringImages(text, layout, world.env)?.replace(/\/run\/sandmux-pasted\/\d+\//g, '@');
  const shot = world.write("../Pictures/Jo's shot\u202fPM.PNG", PNG);
  const plain = world.write('../Pictures/b.png', PNG);
  const escaped = shot.replace(/[' ]/g, '\\$&');
  const address = pathToFileURL(shot).href;
  for (const form of [shot, escaped, `"${shot}"`, `'${shot.replace("'", "'\\''")}'`, address]) {
    assert.is(bring(form), '@Jo_s_shot_PM.PNG', form);
  }
  assert.is(bring(`${escaped} '${plain}' `), '@Jo_s_shot_PM.PNG @b.png ');
  assert.is(bring(`${address.replace('//', '//laptop')}\r\n~/Pictures/b.png\r\n`), '@Jo_s_shot_PM.PNG @b.png');

  const notes = world.write('../Pictures/notes.txt', 'private');
  assert.is(bring(`${plain} ${notes}`), `@b.png ${notes}`);
  const others = [notes, world.write('../key.png', 'private'), world.write('own.png', PNG), `error: see ${plain}`];
  for (const text of [...others, '/no/such.png', `'${plain}`, '']) assert.is(bring(text), undefined, text);
  symlinkSync(join(world.home, 'Pictures'), join(world.project, 'planted'));
  assert.throws(() => bring(join(world.project, 'planted/b.png')), /a link that a sandbox could have made/);

  for (let count = 0; count < 40; count++) bring(plain);
  assert.is(readdirSync(join(world.runtimeDir, 'pasted')).length, 32);
});

test('a paste may come in pieces, and keys around it pass unchanged', () => {
  const input = Buffer.from('a\x1b[200~é\x1b[201~\x1b[A\x1b[200~keep\x1b[201~');
  for (let cut = 7; cut < input.length; cut++) {
    const pastes = filterPastes((text) => (text === 'é' ? 'new' : undefined));
    const output = Buffer.concat([pastes.push(input.subarray(0, cut)), pastes.push(input.subarray(cut))]);
    assert.is(output.toString(), input.toString().replace('é', 'new'));
  }
  const pastes = filterPastes(() => 'new');
  assert.is(pastes.push(Buffer.from('\x1b')).toString(), '\x1b');
  assert.is(pastes.push(Buffer.from('\x1b[200~never ended')).length, 0);
  assert.is(pastes.release().toString(), '\x1b[200~never ended');
  assert.is(pastes.push(Buffer.from(`\x1b[200~${'x'.repeat(40_000)}`)).length, 40_006);
});

test('the agent can read what the user pastes, and not what it prints itself', async () => {
  const world = new World();
  const [shot, other] = ['shot', 'other'].map((name) => world.write(`../Pictures/${name}.png`, PNG));
  world.program(
    'claude',
    `printf '\\033[?2004h\\033[200~${other}\\033[201~ready\\n'; read -r line
     cp "$(echo "$line" | grep -o '/run.*png')" got.png; find /run/sandmux-pasted ~/Pictures -type f; echo done; sleep 100`,
  );
  const { window } = await world.json(['new', '--json', '-n', 'a', 'claude']);
  const screen = () => world.tmux('capture-pane', '-p', '-t', window);
  await until(screen, async () => (await screen()).includes('ready'));
  await world.tmux('set-buffer', shot, ';', 'paste-buffer', '-p', '-t', window, ';', 'send', '-t', window, 'Enter');
  await until(screen, async () => (await screen()).includes('done'));
  assert.match(world.read('got.png'), 'picture');
  assert.equal((await screen()).match(/^\/run\S+$/gm), ['/run/sandmux-pasted/1/shot.png']);
});

test.run();
