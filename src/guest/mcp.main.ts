// The relay: `relay NAME` is what an agent starts as that MCP server. For a server with an address, it only tries that.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { spawn } from '../base/spawn.ts';
import { attend } from './mcp/attend.ts';
import { probe } from './mcp/probe.ts';
import {
  type Orders,
  ORDERS_FILE,
  type ProgramOrder,
  RELAY_TITLE,
  type Report,
  REPORT_SOCKET,
} from './mcp/protocol.ts';

const [, program = '', name = ''] = process.argv;
process.title = RELAY_TITLE;
// A socket's whole path may be too long for the kernel.
process.chdir(dirname(program));
const { dir, env, servers } = JSON.parse(readFileSync(ORDERS_FILE, 'utf8')) as Orders;
const order = servers[name];

if (!order) fail(`this session has no MCP server ${name}`);
else if ('socket' in order) leadToHost(order.socket);
else if ('url' in order) void probe(order).then((failure) => report({ failure }));
else void runBeside(order);

function leadToHost(path: string): void {
  const socket = connect(path).on('error', ({ message }) => fail(`the host cannot be reached: ${message}`));
  socket.once('close', () => process.stdin.destroy());
  process.stdout.on('error', () => socket.destroy());
  process.stdin.pipe(socket).pipe(process.stdout);
}

async function runBeside({ argv: [file = '', ...args], env: own }: ProgramOrder): Promise<void> {
  const server = spawn(file, args, { cwd: dir, env: { ...process.env, ...env, ...own } });
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => server.kill(signal));
  process.stdout.on('error', () => server.kill());
  // An agent need not read this, so it never holds the server up.
  process.stderr.on('error', () => undefined);
  server.stderr.on('data', (text: string) => process.stderr.writableNeedDrain || process.stderr.write(text));
  let reported = report({ isStarting: true });
  const code = await attend(server, { input: process.stdin, output: process.stdout }, (failure) => {
    reported = reported.then(() => report({ failure }));
  });
  await reported;
  process.stdout.write('', () => process.exit(code));
}

/** Resolves once the supervisor has taken it, so that it is not lost with a session that ends next. */
function report(news: Omit<Report, 'name'>): Promise<void> {
  return new Promise((resolve) => {
    const socket = connect(REPORT_SOCKET).on('error', () => undefined);
    socket
      .once('close', resolve)
      .resume()
      .end(JSON.stringify({ name, ...news }));
  });
}

function fail(text: string): void {
  console.error(`sandmux: ${text}`);
  process.exitCode = 1;
}
