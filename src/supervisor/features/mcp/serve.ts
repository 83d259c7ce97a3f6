import { once } from 'node:events';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { distFile } from '../../../base/paths.ts';
import { shortSocketPath } from '../../../base/sockets.ts';
import { spawn } from '../../../base/spawn.ts';
import { type Orders, ORDERS_FILE, RELAY_PROGRAM, REPORT_SOCKET, START_SCRIPT } from '../../../guest/mcp/protocol.ts';
import { mcpFolder, type McpPlan, type PlannedServer } from '../../../pipeline/mcp/plan.ts';
import type { Plan } from '../../../pipeline/plan.ts';
import { hostNode } from '../../../runtimes/container/host-node.ts';
import type { Sandbox } from '../../../runtimes/runtime.ts';
import { TRAITS } from '../../../runtimes/traits.ts';
import type { Cleanup, Supervised } from '../../core/feature.ts';
import { Reports } from './reports.ts';
import { HostServers } from './host-servers.ts';

/** An agent may start a server again for each of its subagents, and a sandbox could do so without end. */
const MOST_CONNECTIONS = 16;

/** Lays out the relay's folder, runs the servers that are the host's, and brings failures to the inbox. */
export async function serveMcp(session: Supervised, mcp: McpPlan): Promise<Cleanup> {
  const { outside, inside } = mcpFolder(session.plan);
  writeRelayFiles(session.plan, mcp.servers);
  const reports = new Reports(session, mcp);
  const onHost = new HostServers(session, mcp.secrets, reports);
  const closers = [await listen(join(outside, REPORT_SOCKET), (socket) => reports.readReport(socket))];
  for (const server of mcp.servers) {
    if (server.place !== 'host') continue;
    closers.push(await listen(join(outside, socketOf(server)), (socket) => onHost.start(server, socket)));
  }
  session.events.once('started', (sandbox) => {
    for (const { name, place } of mcp.servers) if (place === 'url') closers.push(tryAddress(sandbox, inside, name));
  });
  return async () => {
    reports.close();
    for (const close of closers) close();
    await onHost.close();
  };
}

function writeRelayFiles(plan: Plan, servers: PlannedServer[]): void {
  const { outside, inside } = mcpFolder(plan);
  const orderOf = (server: PlannedServer): Orders['servers'][string] =>
    server.place === 'host' ? { socket: socketOf(server) } : server;
  const orders: Orders = {
    dir: plan.dir,
    env: plan.env,
    servers: Object.fromEntries(servers.map((server) => [server.name, orderOf(server)])),
  };
  mkdirSync(outside, { recursive: true, mode: 0o700 });
  writeFileSync(join(outside, ORDERS_FILE), JSON.stringify(orders), { mode: 0o600 });
  writeFileSync(join(outside, START_SCRIPT), startScript(plan, join(inside, RELAY_PROGRAM)), { mode: 0o600 });
  copyFileSync(distFile('guest/mcp.cjs'), join(outside, RELAY_PROGRAM));
}

/** An image without a Node of its own has been lent the host's. */
function startScript({ runtime }: Plan, relay: string): string {
  const start = (node: string[]): string => `exec ${quote([...node, relay])} "$1"\n`;
  if (TRAITS[runtime].hasHostPrograms) return start([process.execPath]);
  const lent = hostNode()?.command;
  return (lent ? `[ -e ${quote(lent.slice(-1))} ] && ${start(lent)}` : '') + start(['node']);
}

function socketOf({ name }: PlannedServer): string {
  return `host-${name}.sock`;
}

async function listen(file: string, onSocket: (socket: Socket) => void): Promise<() => void> {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket)));
    onSocket(socket);
  });
  server.maxConnections = MOST_CONNECTIONS;
  const { path, release } = shortSocketPath(file);
  await once(server.listen(path), 'listening');
  server.on('error', () => undefined).unref();
  return () => {
    server.close();
    release();
    for (const socket of sockets) socket.destroy();
  };
}

/** From inside, so that the network policy, the broker and the certificates are those that the agent meets. */
function tryAddress(sandbox: Sandbox, folder: string, name: string): () => void {
  const { file, args, env, cwd } = sandbox.enter(['/bin/sh', join(folder, START_SCRIPT), name], false);
  const probe = spawn(file, args, { env, cwd, stdio: 'ignore', detached: true }).on('error', () => undefined);
  return () => void probe.kill();
}
