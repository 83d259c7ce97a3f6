import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { World } from '../../fixtures/harness/index.ts';
import { output, underSrt } from './peers.ts';
import { byTurns, type Row } from './row.ts';

const HOST = 'files.bench.example';
/** It exists only in this measure's own network namespace. */
const ADDRESS = '10.99.0.1';
const MEGABYTES = 1000;
const REQUESTS = 1000;

export async function measureProxy(): Promise<Row[]> {
  const world = new World({ settings: `[sandbox]\nallowed_domains = ["${HOST}"]\n` });
  await serve(world);
  // Each request makes a tunnel of its own, as an HTTPS one does.
  const curl = 'curl -sSf --proxytunnel --no-progress-meter';
  const compare = (command: string, bytes: number): ReturnType<typeof byTurns> => {
    const script = `began=$(date +%s%N); sizes=$(${command} -o /dev/null -w '%{size_download}+'); echo $(($(date +%s%N) - began)) $((\${sizes}0))`;
    const run = async (argv: string[]): Promise<number> => {
      const [nanoseconds = NaN, received] = (await output(world, argv)).split(' ').map(Number);
      if (received !== bytes) throw new Error(`${argv[0]} received ${received} bytes, not ${bytes}`);
      return nanoseconds / 1e6;
    };
    return byTurns(7, {
      ours: () => run(['sandmux', 'run', 'sh', '-c', script]),
      // srt reaches an address of its own machine only where the address is listed too.
      peers: () => run(underSrt(world, script, [HOST, ADDRESS])),
    });
  };
  const large = await compare(`${curl} http://${HOST}/large`, MEGABYTES * 1e6);
  const short = await compare(
    `${curl} --parallel --parallel-immediate --parallel-max 50 'http://${HOST}/[1-${REQUESTS}]'`,
    REQUESTS * 2,
  );
  return [
    { measure: 'a 1 GB download through the proxy', peer: '`srt`', unit: 'ms', ...large, timesLess: 2.5 },
    { measure: '1,000 short requests, 50 at once', peer: '`srt`', unit: 'ms', ...short, timesLess: 1.5 },
  ];
}

async function serve(world: World): Promise<void> {
  const hosts = world.write('../hosts', `127.0.0.1 localhost\n${ADDRESS} ${HOST}\n`);
  await world.sh(`ip address add ${ADDRESS}/32 dev lo; mount --bind ${hosts} /etc/hosts`);
  const megabyte = Buffer.alloc(1e6);
  const server = createServer((request, response) => {
    if (request.url !== '/large') return void response.setHeader('connection', 'close').end('ok');
    response.setHeader('content-length', MEGABYTES * 1e6);
    Readable.from(Array.from({ length: MEGABYTES }, () => megabyte)).pipe(response);
  });
  await once(server.listen(80, ADDRESS), 'listening');
}
