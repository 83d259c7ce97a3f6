import * as assert from 'uvu/assert';
import { tests, World } from '../../../../fixtures/harness/index.ts';
import { commented } from '../../../../fixtures/settings/index.ts';

const test = tests('completion');

const SHELLS = {
  bash: { file: '.bashrc', text: 'PS1="> "; source <(sandmux completion bash)', argv: ['bash'] },
  zsh: {
    file: '.zshrc',
    text: 'PS1="> "; autoload -U compinit; compinit -u -D; source <(sandmux completion zsh)',
    argv: ['zsh', '--no-globalrcs'],
  },
  fish: {
    file: '.config/fish/config.fish',
    text: 'set fish_autosuggestion_enabled 0; function fish_prompt; echo "> "; end; sandmux completion fish | source',
    argv: ['fish'],
  },
};

for (const [shell, { file, text, argv }] of Object.entries(SHELLS)) {
  test(`Tab completes in ${shell}`, async () => {
    const world = new World({ settings: commented });
    world.write(`../${file}`, text);
    // Without this folder fish starts to read every manual page in the background.
    world.write('../.local/share/fish/generated_completions/none', '');
    world.write('sources/main.c', '');
    await world.ok(['new', '--runtime', 'host', '--name', 'backend', 'true']);
    const terminal = await world.terminal(argv);
    await terminal.sees(/^>/m);
    for (const [typed, completed] of [
      ['rest', 'restart'],
      ['attach ba', 'attach backend'],
      ['new -p wo', 'new -p work'],
      ['run --runtime=pod', 'run --runtime=podman'],
      ['new --no-ins', 'new --no-instruction'],
      ['new -C so', 'new -C sources/'],
      ['run -p qa gemi', 'run -p qa gemini'],
      ['config set profiles.work.netw', 'config set profiles.work.network'],
      ['config set sandbox.network de', 'config set sandbox.network denied'],
      ['profile import REA', 'profile import README.md'],
    ]) {
      await terminal.type(`sandmux ${typed}\t`);
      await terminal.sees(`> sandmux ${completed}`);
      await terminal.press('C-u');
    }
  });
}

test("a launched command's own options and the hidden command are not offered", async () => {
  const world = new World({ git: false });
  assert.is(await world.ok(['__complete', '--', 'run', 'claude', '--pro']), 'files');
  assert.is(await world.ok(['__complete', '--', '_']), 'words');
});

test.run();
