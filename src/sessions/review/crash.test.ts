import { execa } from 'execa';
import fc from 'fast-check';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { seeded, tests, until, World } from '../../../fixtures/harness/index.ts';
import { workOn } from '../../../fixtures/review.ts';

const test = tests('a killed merge');
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const WRITING_STEPS = ['reset', 'update-ref', 'worktree', 'merge'];

test('kill -9 at any point loses no work and leaves the repository usable', async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "test -e README.md"\n' });
  const { dir, id } = await workOn(world, 'a', 'true');
  const calls = join(world.root, 'calls');
  const victim = join(world.root, 'victim');
  // Timers would land elsewhere on each machine, so this git kills sandmux's process group as its Nth call begins.
  const git = world.program(
    'git',
    `if [ -n "$(cat ${victim} 2>/dev/null)" ]; then
      echo "$1" >> ${calls}; read -r pid nth < ${victim}
      if [ "$(wc -l < ${calls})" -ge "$nth" ]; then : > ${victim}; kill -9 "-$pid"; fi
    fi
    exec ${await world.sh('command -v git')} "$@"`,
  );
  let round = 0;
  const mergeKilledAt = async (nth) => {
    round++;
    world.write(join(dir, `work-${round}`), `work ${round}`);
    await world.sh(
      `touch base-${round}; git add base-${round}; git commit -qm Base; echo ${round} > README.md; : > ${calls}`,
    );
    const script = `echo "$$ ${nth}" > ${victim}; exec sandmux merge a`;
    const { signal } = await execa('sh', ['-c', script], {
      ...world.spawnOptions(),
      detached: true,
      reject: false,
      stdio: 'ignore',
    });
    world.write(victim, '');
    await until('the last git to end', async () => (await world.exec(['pgrep', '-x', 'git'])).code === 1);
    return signal;
  };

  assert.is(await mergeKilledAt(9999), undefined);
  const steps = readFileSync(calls, 'utf8').split('\n');
  const chosen = WRITING_STEPS.map((step) => steps.indexOf(step) + 1);
  assert.not(chosen.includes(0), `a step is missing from ${steps}`);
  const random = fc.sample(fc.integer({ min: 1, max: steps.indexOf('merge') + 1 }), {
    ...seeded(ROUNDS),
    unbiased: true,
  });
  for (const nth of [...chosen, ...random]) {
    const at = `killed at git ${steps[nth - 1]}, call ${nth}`;
    assert.is(await mergeKilledAt(nth), 'SIGKILL', at);
    assert.is(world.read(join(dir, `work-${round}`)), `work ${round}`, at);
    assert.is(
      await world.sh('git fsck --no-dangling 2>&1; find .git -name "*.lock"; git status --porcelain'),
      'M README.md',
      at,
    );
    // The locks of a killed sandmux go stale by themselves in five seconds, which only the last round waits for.
    if (nth !== random.at(-1))
      await world.sh(`rm -rf ${world.dataDir}/worktrees.lock ${world.dataDir}/checkpoints/${id}/*.lock`);
    await world.ok(['merge', 'a']);
    assert.equal([world.read(`work-${round}`), world.read('README.md')], [`work ${round}`, `${round}\n`], at);
    assert.is(await world.sh('git status --porcelain', { cwd: dir }), '', at);
  }
  rmSync(git);
  assert.is((await world.sh('git worktree list')).split('\n').length, 2);
});

test.run();
