import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import type { Topic } from './subject.ts';

export const files: Topic = (test, setUp) => {
  test('files: the workspace keeps its path, however odd, and what is made there belongs to the user', async () => {
    const subject = await setUp();
    const { world } = subject;
    const dir = join(world.home, 'my work, v2: "größe"=1');
    world.write(join(dir, 'given'), 'from the host');
    const output = await subject.ok('pwd; cat given; mkdir made; echo inside > made/file', { cwd: dir });
    assert.is(output, `${dir}\nfrom the host`);
    assert.is(world.read(join(dir, 'made/file')), 'inside\n');
    const { uid, gid } = statSync(join(dir, 'made/file'));
    assert.equal([uid, gid], [world.uid ?? process.getuid?.(), world.uid ?? process.getgid?.()]);
  });

  test('files: only the workspace, the home, /tmp and rw mounts can be written', async () => {
    const subject = await setUp('mounts = ["~/shelf:/mnt/shelf", "~/outbox:/mnt/outbox:rw"]');
    const { world } = subject;
    world.write('../shelf/book', 'text');
    world.write('../outbox/.keep', '');
    const places = '. "$HOME" /tmp /mnt/outbox /mnt/shelf .git / /etc /usr/bin /usr/local /var/tmp /run /opt';
    const output = await subject.ok(
      `cat /mnt/shelf/book; echo; for place in ${places}; do touch "$place/probe" 2>/dev/null && echo "$place"; done
       cp /bin/true /tmp/program; /tmp/program; echo "$HOME"`,
    );
    const lines = output.split('\n');
    assert.equal(lines.slice(0, -1), ['text', '.', lines.at(-1), '/tmp', '/mnt/outbox']);
    assert.ok(existsSync(join(world.home, 'outbox/probe')));
    assert.not.ok(existsSync(join(world.home, 'probe')));
  });

  test("files: the user's home, sandmux's own files and every socket of the host are out of sight", async () => {
    const subject = await setUp();
    const { world } = subject;
    const key = world.write('../.ssh/id_ed25519', 'private');
    const state = world.write('state/sandmux/note', 'private');
    await world.tmux('new-session', '-d');
    const socket = await world.tmux('display', '-p', '#{socket_path}');
    const paths = [key, state, world.settingsFile, socket, '/run/docker.sock', '/run/podman/podman.sock'];
    const script = `for path in ${paths.join(' ')} README.md; do [ ! -e "$path" ] || echo "$path"; done`;
    assert.is(await subject.ok(script, { env: { XDG_STATE_HOME: join(world.project, 'state') } }), 'README.md');
  });

  test('files: the home lasts from one sandbox to the next, /tmp does not, and all of it stays the user’s', async () => {
    const subject = await setUp('mounts = ["~/notes:~/deep/down/notes"]');
    const { world } = subject;
    world.write('../notes', 'mounted\n');
    await subject.ok('echo kept > ~/file; echo lost > /tmp/file');
    assert.is(await subject.ok('cat ~/file ~/deep/down/notes; ! test -e /tmp/file'), 'kept\nmounted');
    assert.is(await world.sh('find "$HOME" ! -user "$(id -u)"'), '');
  });

  test('files: a read-only workspace cannot be changed', async () => {
    const subject = await setUp('workspace = "read-only"');
    const { stdout, stderr } = await subject.run('cat README.md; echo more >> README.md');
    assert.is(stdout, 'A project.\n');
    assert.match(stderr, 'Read-only file system');
  });

  test('files: in a worktree git shows status, diff and log, and cannot commit', async () => {
    const subject = await setUp();
    const { stdout, stderr, code } = await subject.run(
      `echo more >> README.md; git branch --show-current; git status --short; git diff --numstat; git log --format=%s
       git commit -qam Second`,
      { flags: ['--worktree', 'topic'] },
    );
    assert.is(stdout, 'topic\n M README.md\n1\t0\tREADME.md\nFirst\n');
    assert.match(stderr, 'Read-only file system');
    assert.is.not(code, 0);
    assert.is(subject.world.read('README.md'), 'A project.\n');
  });
};
