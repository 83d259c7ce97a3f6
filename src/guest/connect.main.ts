// ssh's ProxyCommand: `connect HOST PORT` joins stdin and stdout to that host, through the session's proxy.
import { connectFromInside } from './tunnel-through-proxy.ts';

const [host = '', port = ''] = process.argv.slice(2);

connectFromInside(host, Number(port)).then((socket) => {
  socket.on('error', fail).once('close', () => process.stdin.destroy());
  process.stdout.on('error', () => socket.destroy());
  process.stdin.pipe(socket).pipe(process.stdout);
}, fail);

function fail(error: Error): void {
  console.error(error.message);
  process.exitCode = 1;
}
