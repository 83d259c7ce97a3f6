import { readdirSync, readFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { until } from '../../../fixtures/harness/index.ts';
import type { Topic } from './subject.ts';

const AWKWARD = `it's "$HOME" \`id\` \\n\n#{x} -n é😀`;

export const environment: Topic = (test, setUp) => {
  test('environment: only allowed and named variables arrive, exactly, on pipes and on a terminal', async () => {
    const subject = await setUp(`env = ["PASSED", "SET=a=b"]`);
    const { world } = subject;
    const env = { PASSED: AWKWARD, OTHER_TOKEN: 'x', SSH_AUTH_SOCK: '/x', TZ: 'Asia/Tokyo' };
    const script = 'fs.writeFileSync(process.argv[1], JSON.stringify([process.env, process.argv.slice(2)]))';
    for (const command of ['run', 'new']) {
      await world.ok([command, 'node', '-e', script, `${command}.json`, AWKWARD, ''], { env });
      const text = await until(`${command}.json`, () => world.sh(`cat ${command}.json 2>/dev/null || :`));
      const [seen, args] = JSON.parse(text) as [Record<string, string>, string[]];
      assert.equal([seen.PASSED, seen.SET, seen.TZ, seen.LANG], [AWKWARD, 'a=b', 'Asia/Tokyo', 'C.UTF-8']);
      assert.equal(args, [AWKWARD, '']);
      const unwanted = /TOKEN|SSH_AUTH|TMUX|DOCKER|CONTAINERS_|PERMISSION|PLAIN_RUN/;
      assert.equal(
        Object.keys(seen).filter((name) => unwanted.test(name)),
        [],
      );
    }
  });

  test('environment: the command has a user name, no capabilities and no way to gain any', async () => {
    const subject = await setUp();
    const output = await subject.ok('id -un >/dev/null; grep -E "^(Cap(Prm|Eff|Bnd)|NoNewPrivs)" /proc/self/status');
    const none = '0000000000000000';
    assert.is(output, `CapPrm:\t${none}\nCapEff:\t${none}\nCapBnd:\t${none}\nNoNewPrivs:\t1`);
  });

  test("environment: it sees none of the host's processes, and an init reaps its orphans", async () => {
    const subject = await setUp();
    await subject.world.tmux('new-session', '-d');
    const script = `orphan=$(sh -c 'true & echo $!'); while [ -e "/proc/$orphan" ]; do sleep 0.02; done; ps -eo comm=`;
    const names = await subject.ok(script);
    assert.match(names, /^ps$/m);
    assert.not.match(names, 'tmux');
  });

  test('environment: a secret is in no command line, and in nothing that an engine knows or keeps', async () => {
    const subject = await setUp('env = ["SECRET"]');
    const { world, kind } = subject;
    const secret = 'sk-conformance-0123456789';
    world.env.SECRET = secret;
    await subject.start('a', 'echo "length ${#SECRET}"; read _');
    await world.untilLogs('a', `length ${secret.length}`);
    const commandLines = readdirSync('/proc').filter(Number).map(commandLineOf);
    assert.ok(commandLines.some((line) => line.includes('echo begun')));
    assert.not.match(commandLines.join('\n'), secret);
    if (kind.startsWith('bwrap')) return;
    const engine = kind === 'docker' ? 'docker' : 'podman';
    const inspected = await world.sh(`${engine} inspect $(${engine} ps --quiet --filter label=sandmux.session)`);
    assert.not.match(inspected, secret);
    assert.is(JSON.parse(inspected)[0].HostConfig.LogConfig.Type, 'none');
  });
};

function commandLineOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}
