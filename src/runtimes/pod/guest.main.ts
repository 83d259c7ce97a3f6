// The guest of a pod's agent container, started anew for each start of the session. It is a container's guest, and since
// the supervisor cannot see into this container, it also runs further commands, measures and pauses.
import { connect, createServer } from 'node:net';
import { spawnSync } from '../../base/spawn.ts';
import { endAllOthers, serveSupervisor } from '../../guest/container/serve.ts';
import { Tunnel } from '../../guest/tunnel/tunnel.ts';
import { Freezer } from '../linux/freeze.ts';
import { Gauges } from '../linux/gauges.ts';
import { exec } from './exec.ts';
import { findLeak } from './leak.ts';
import { GUEST_SOCKET } from './paths.ts';
import { type Answer, type Question, SERVICE_SOCKET, type ToGuest } from './protocol.ts';

const INIT_PID = 1;
/** The container's first process, and this one. */
const HELPERS = 2;
const EMPTY_RAM_DISKS = 'chmod -R u+rwX "$@"; find "$@" -mindepth 1 -delete';

const freezer = new Freezer(INIT_PID, [INIT_PID, process.pid]);
let gauges: Gauges | undefined;

spawnSync('/bin/sh', ['-c', EMPTY_RAM_DISKS, 'sh', '/tmp', '/dev/shm']);
process.on('exit', endAllOthers);

const server = createServer((socket) => {
  const tunnel = new Tunnel<ToGuest, Answer>('guest', socket, socket);
  tunnel.once('message', (question) => {
    answer(question as Question, tunnel).then(
      (value) => tunnel.send({ value }),
      (error: Error) => tunnel.send({ error: error.message }),
    );
  });
});
server.listen(SERVICE_SOCKET, () => {
  // Running out of descriptors for a while must not end the session.
  server.on('error', () => undefined);
  const supervisor = connect(`/run/${GUEST_SOCKET}`);
  serveSupervisor(supervisor, supervisor);
});

async function answer(question: Question, tunnel: Tunnel<ToGuest, Answer>): Promise<unknown> {
  switch (question.type) {
    case 'begin':
      if (gauges) throw new Error('the session has begun already');
      gauges = new Gauges(question, HELPERS);
      gauges.attach(() => INIT_PID);
      return question.provesFirewall ? findLeak() : undefined;
    case 'exec':
      return exec(question, tunnel);
    case 'usage':
      return gauges?.read(question.limits, () => undefined);
    case 'contents':
      return gauges?.contents(INIT_PID);
    case 'pause':
      return freezer.pause();
    case 'resume':
      return freezer.resume();
  }
}
