// Starts real sessions of the stand-in agent in real sandboxes, and prints the dashboard as a terminal shows it.
import { runCleanups } from '../../fixtures/harness/cleanup.ts';
import { World } from '../../fixtures/harness/index.ts';
import { FAKE_KEYS } from '../../fixtures/model-server/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const world = new World({ git: false, env: FAKE_KEYS });
installStandIn(world, 'claude', 'codex', 'gemini');
await world.sh(`for name in blog shop; do
  git init -q ~/$name; cd ~/$name; seq 40 > app.ts; git add .; git commit -qm First
done`);

const sessions = [
  { project: 'blog', name: 'rss', agent: 'gemini', until: 'idle', prompt: '[[run seq 18 > feed.ts]]' },
  { project: 'shop', name: 'login', agent: 'claude', until: 'idle', prompt: '[[run seq 9 160 > app.ts]]' },
  { project: 'shop', name: 'search', agent: 'codex', until: 'working', prompt: '[[hold /never]]' },
  { project: 'shop', name: 'orders', agent: 'claude', until: 'waiting', prompt: '[[ask Run the migration?]]' },
];

try {
  for (const { project, name, agent, until, prompt } of sessions) {
    const place = ['-C', `${world.home}/${project}`, '-w', name];
    await world.ok(['new', '-n', name, '-p', 'coding', ...place, '--prompt', prompt, agent]);
    await world.ok(['wait', name, '--for', until]);
  }
  const terminal = await world.dashboard({ columns: 96, rows: 23 });
  await world.tmux('set', '-g', 'status', 'off');
  await terminal.press('4');
  await terminal.sees('+18 -0');
  await terminal.sees('+120 -8');
  await terminal.sees(/quit {2}\? help\n$/);
  console.log(await terminal.sees('1. Yes'));
} finally {
  await runCleanups();
}
