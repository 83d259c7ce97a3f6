// Runs real Claude Code and Codex in real sandboxes against mock servers, and prints the dashboard as a terminal shows it.
import { serveForge } from '../../fixtures/forge/index.ts';
import { runCleanups } from '../../fixtures/harness/cleanup.ts';
import { World } from '../../fixtures/harness/index.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';

const model = await startModelServer();
const settings = `[agents.claude]\nargs = ["--model", "claude-sonnet-4-6"]\n${model.settings}check = "sh test.sh"\n`;
const world = new World({ realAgents: true, env: model.env, settings });
const start = (prompt: string, ...options: string[]): Promise<string> =>
  world.ok(['new', '--prompt', prompt, ...options]);

model.when('Add an RSS feed', { run: 'seq 18 > feed.ts' }, { say: 'The feed is at /rss.' });
model.when('Speed up search', { run: 'seq 46 > search.ts' }, { say: 'I added an index.' });
// Only Claude Code sets CLAUDECODE, so the two tries differ, and the check of Codex's is still running in the picture.
model.when(
  'Fix the login test',
  { run: 'sh edit.sh' },
  { say: 'The test now waits for the redirect. It passed twenty times in a row.' },
);
world.write('test.sh', 'test ! -e slow.ts || sleep 600\n');
world.write('edit.sh', 'if [ -n "$CLAUDECODE" ]; then seq 9 64 > app.ts; else seq 3 45 > app.ts; touch slow.ts; fi\n');

try {
  await world.sh('seq 40 > app.ts; git add .; git commit -qm App');
  const forge = await serveForge(world);
  const terminal = await world.dashboard({ columns: 100, rows: 22 });
  await world.tmux('set', '-g', 'status', 'off');
  await start('Add an RSS feed', '-w', 'rss', 'codex');
  await start('Speed up search', '-w', 'search', 'claude');
  await world.ok(['wait', 'search']);
  await world.ok(['pr', 'search']);
  forge.pulls[0]?.checks.push({ name: 'test', outcome: 'passed' });
  await world.ok(['wait', 'rss']);
  await world.ok(['merge', 'rss']);
  await world.sh('git push -q origin main');
  await world.ok(['pr', 'search']);
  await start('Fix the login test', '-w', 'login', '--each', 'claude,codex', '--until-check', '3');

  await terminal.press('3');
  await terminal.sees(
    /login-claude +○ idle .* passed .* » .*\n.*login-codex +● working .* \+5 -2 .* running the check/,
  );
  await terminal.sees(/quit {2}\? help\n$/);
  console.log(await terminal.sees('twenty times'));
} finally {
  await runCleanups();
}
