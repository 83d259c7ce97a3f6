import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Env } from '../../base/env.ts';
import { writeAtomic } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { shortSocketPath } from '../../base/sockets.ts';
import { parseJson } from '../../base/stored.ts';
import type { Kind } from '../../guest/tunnel/frames.ts';
import { activeSitesDir } from '../../records/remote.ts';
import { Frame, onFrames, type Outcome, type Request, writeFrame, writeJson } from '../call.ts';
import { toFailure } from '../errors.ts';
import { linkDir, linkSocket } from '../paths.ts';
import { Contact } from './contact.ts';
import { dial } from './dial.ts';
import { Mirror } from './mirror.ts';
import { DASHBOARD, DELIVER, REACH, RECONNECT } from './requests.ts';
import type { Services } from './session.ts';

/** How long a link stays without a running session or a call, so that the next command need not connect again. */
const LINGER_MS = 60_000;
const LOOK_EVERY_MS = 5000;

/** The process that speaks for one site on this machine. Resolves when it is no longer needed. */
export async function runLink(site: string, env: Env, services: Services, onReady: () => void): Promise<void> {
  const server = await listenAlone(site, env);
  if (!server) return;
  const link = new Link(site, env, services);
  server.on('connection', (socket) => link.serve(socket)).on('error', () => undefined);
  onReady();
  await link.untilNeedless();
  server.close();
  link.close();
}

function listenAlone(site: string, env: Env): Promise<Server | undefined> {
  const path = linkSocket(env, site);
  ensureRuntimeDir(env);
  return withLock(linkDir(env, site), async () => {
    const other = await dial(path).catch(() => undefined);
    if (other) return void other.destroy();
    mkdirSync(linkDir(env, site), { recursive: true, mode: 0o700 });
    rmSync(path, { force: true });
    const server = createServer().listen(shortSocketPath(path).path);
    await once(server, 'listening');
    return server;
  });
}

class Link {
  private readonly contact: Contact;
  private readonly mirror: Mirror;
  private calls = 0;
  private dashboards = 0;
  private neededAt = performance.now();

  constructor(
    private readonly site: string,
    private readonly env: Env,
    services: Services,
  ) {
    this.contact = new Contact(site, env, {
      onReport: (report) => this.mirror.take(report),
      onBack: () => this.mirror.deliverLeftovers(),
      onLost: (reason) => this.mirror.lose(reason),
    });
    this.mirror = new Mirror(this.contact, env, services, () => this.markActive());
    void this.contact.keep();
  }

  serve(socket: Socket): void {
    let wire: Duplex | undefined;
    const early: [Kind, Buffer][] = [];
    onFrames(socket, (kind, body) => {
      if (kind !== Frame.request) return wire ? forward(socket, wire, kind, body) : void early.push([kind, body]);
      const { env, ...request } = JSON.parse(body.toString()) as Request & { env: Env };
      if (request.name === DASHBOARD.name) return this.countDashboard(socket);
      this.count(socket);
      socket.pause();
      this.open(request, env, socket).then(
        (opened) => {
          wire = opened;
          socket.resume();
          for (const frame of early.splice(0)) forward(socket, wire, ...frame);
        },
        (error: unknown) => answer(socket.resume(), { error: toFailure(error) }),
      );
    });
  }

  async untilNeedless(): Promise<void> {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
      await this.mirror.review().catch(() => undefined);
      if (this.calls > 0 || this.mirror.hasRunning) this.neededAt = performance.now();
      // Without its folder nobody can reach it, as after a logout.
      if (!(await this.isReachable())) return;
      if (this.calls === 0 && performance.now() - this.neededAt > LINGER_MS) break;
    }
    rmSync(join(activeSitesDir(this.env), this.site), { force: true });
  }

  close(): void {
    this.contact.close();
    this.mirror.close();
  }

  private async isReachable(): Promise<boolean> {
    const socket = await dial(linkSocket(this.env, this.site)).catch(() => undefined);
    socket?.destroy();
    return socket !== undefined;
  }

  /** Gives nothing for a call that the link has answered itself. */
  private async open(request: Request, env: Env, socket: Socket): Promise<Duplex | undefined> {
    const { name, id } = request;
    if (name === RECONNECT.name) return answer(socket, { result: await this.contact.drop() });
    if (name === DELIVER.name) return answer(socket, { result: await this.mirror.find(id ?? '')?.deliver() });
    if (name === REACH.name && id === undefined) return this.contact.reachAsSet(env).then(() => answer(socket, {}));
    if (name === 'wake') await this.mirror.find(id ?? '')?.wake(request.args === 'ready');
    const hint = name === REACH.name && typeof request.args === 'string' ? request.args : undefined;
    const connection = await this.contact.connect(id, env, hint);
    if (name === REACH.name) return answer(socket, {});
    if (socket.destroyed) return undefined;
    const wire = connection.open();
    let hasAnswered = false;
    socket.once('close', () => wire.destroy());
    wire.once('close', () => hasAnswered || socket.destroy());
    writeJson(wire, Frame.request, request);
    onFrames(wire, (kind, body) => {
      if (kind !== Frame.outcome) return forward(wire, socket, kind, body);
      hasAnswered = true;
      const { report, ...outcome } = (parseJson(body.toString()) ?? {}) as Outcome;
      const stored = report === undefined ? Promise.resolve() : this.mirror.take(report);
      stored.then(
        () => answer(socket, outcome),
        (error: unknown) => answer(socket, { error: toFailure(error) }),
      );
    });
    return wire;
  }

  private count(socket: Socket): void {
    this.calls++;
    socket.once('close', () => ([this.calls, this.neededAt] = [this.calls - 1, performance.now()]));
  }

  private countDashboard(socket: Socket): void {
    this.contact.setDashboard(++this.dashboards > 0);
    socket.once('close', () => this.contact.setDashboard(--this.dashboards > 0));
  }

  private markActive(): void {
    writeAtomic(join(activeSitesDir(this.env), this.site), '');
  }
}

function answer(socket: Socket, outcome: Outcome): undefined {
  writeJson(socket, Frame.outcome, outcome);
  socket.end();
}

function forward(from: Duplex, to: Duplex | undefined, kind: Kind, body: Buffer): void {
  if (!to?.writable) return;
  writeFrame(to, kind, body);
  if (!to.writableNeedDrain || from.isPaused()) return;
  const resume = (): void => void (to.off('drain', resume).off('close', resume), from.resume());
  from.pause();
  to.on('drain', resume).on('close', resume);
}
