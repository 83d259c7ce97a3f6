import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { checkout, World } from '../../fixtures/harness/index.ts';
import { firstRunFiles, startModelServer } from '../../fixtures/model-server/index.ts';
import { commitFiles } from '../../fixtures/review.ts';
import type { SessionJson } from '../../src/records/session.ts';
import { output } from './peers.ts';
import { byTurns, type Row, time } from './row.ts';

/** sandmux's own dependencies. */
const TREE = realpathSync(join(checkout, 'node_modules'));
const POLL_MS = 20;
/** Claude's input box. */
const PROMPT = /─\n❯/;

const DESCRIBE_TREE = 'cd node_modules; find . ! -type d -printf "%P %s\\n" | sort | cksum';

/** `copies` of the tree, side by side, stand for a larger project. */
export async function measureWorktrees({ copies = 1, rounds = 7 } = {}): Promise<Row[]> {
  const folders = Array.from({ length: copies }, (_, index) =>
    index === 0 ? 'node_modules' : `node_modules/.${index}`,
  );
  const install = folders.map((folder) => `cp -a ${TREE} ${folder}`).join('; ');
  const entries = copies * readdirSync(TREE, { recursive: true }).length;
  const rows = [await measureCopyFiles(install, rounds), await measureKeptSetup(install, rounds)];
  return rows.map((row) => ({ ...row, measure: `${row.measure}; ${entries.toLocaleString('en')} entries` }));
}

async function measureCopyFiles(install: string, rounds: number): Promise<Row> {
  const model = await startModelServer();
  const settings = `${model.settings}copy_files = ["node_modules"]\n`;
  const world = new World({ realAgents: true, env: model.env, settings });
  await commitFiles(world, { '.gitignore': 'node_modules\n' });
  const tree = await world.sh(`${install}; ${DESCRIBE_TREE}`);
  await world.tmux('new-session', '-d', '-s', 'bare');
  for (const [path, text] of Object.entries(firstRunFiles(world.project))) world.write(join(world.home, path), text);
  const bare = join(world.home, 'bare');
  const samples = await byTurns(rounds, {
    ours: () => timeSession(world, tree, ['claude'], () => untilPrompt(world)),
    peers: async () => {
      const ms = await time(async () => {
        await world.sh(`git worktree add -q -b bare ${bare}; cp -a node_modules ${bare}
          tmux new-window -t bare: -n agent -c ${bare} claude`);
        await untilPrompt(world);
      });
      await world.sh(
        `tmux kill-window -t bare:agent; git worktree remove --force ${bare}; git branch -D bare; sync -f .`,
      );
      return ms;
    },
  });
  const measure = '`new -w` with `copy_files = ["node_modules"]`, to Claude\'s prompt';
  return { measure, peer: '`git worktree add`, `cp -a` and the bare agent', unit: 'ms', ...samples, atMost: 1.2 };
}

async function measureKeptSetup(install: string, rounds: number): Promise<Row> {
  const setup = `echo ran >> ~/runs; ${install}`;
  const settings = `[sandbox]\nmounts = ["${TREE}"]\nsetup = "${setup}"\nsetup_inputs = ["package-lock.json"]\n`;
  const world = new World({ settings });
  await commitFiles(world, { '.gitignore': 'node_modules\n', 'package-lock.json': '{}\n' });
  await world.ok(['new', '-n', 'first', '-w', 'first', 'true']);
  await world.ok(['wait', 'first', '--for', 'stopped']);
  const { dir } = await world.untilStatus('first', 'stopped');
  const [result, tree] = [join(dir, 'node_modules'), await world.sh(DESCRIBE_TREE, { cwd: dir })];
  await world.tmux('new-session', '-d', '-s', 'bare');
  const copy = join(world.home, 'copy');
  const samples = await byTurns(rounds, {
    ours: () => timeSession(world, tree, ['cat']),
    peers: async () => {
      const ms = await time(() => output(world, ['cp', '-a', result, copy]));
      await world.sh(`rm -r ${copy}; sync -f .`);
      return ms;
    },
  });
  const missed = (await world.sh(`cat ${world.dataDir}/homes/*/home/runs`)) !== 'ran';
  const measure = 'a second `new -w` with unchanged `setup_inputs`, until its command runs';
  const remark = missed ? '`setup` ran again' : '`setup` did not run';
  return { measure, peer: '`cp -a` of the result', unit: 'ms', ...samples, atMost: 1.5, missed, remark };
}

/** Times `new -w` and what follows it, checks that the worktree has the whole tree, and removes the session. */
async function timeSession(world: World, tree: string, command: string[], then?: () => Promise<void>): Promise<number> {
  let dir = '';
  const ms = await time(async () => {
    ({ dir } = await world.json<SessionJson>(['new', '--json', '-n', 'timed', '-w', 'timed', ...command]));
    await then?.();
  });
  if ((await world.sh(DESCRIBE_TREE, { cwd: dir })) !== tree) throw new Error(`${dir} lacks some of the tree`);
  await world.sh('sandmux rm --force timed; sync -f .');
  return ms;
}

/** Watches the newest pane, in the same way for both sides. */
async function untilPrompt(world: World): Promise<void> {
  const panes = (await world.tmux('list-panes', '-a', '-F', '#{pane_id}')).split('\n');
  const pane = `%${Math.max(...panes.map((id) => Number(id.slice(1))))}`;
  const deadline = Date.now() + 60_000;
  for (;;) {
    const screen = await world.tmux('capture-pane', '-p', '-t', pane);
    if (PROMPT.test(screen)) return;
    if (Date.now() > deadline) throw new Error(`Claude showed no prompt:\n${screen}`);
    await delay(POLL_MS);
  }
}
