import { existsSync } from 'node:fs';
import { type Link, linksOnTheWayTo } from '../../base/links.ts';
import type { Mount } from '../../base/mounts.ts';
import { contains, realPath } from '../../base/paths.ts';
import type { SandboxSpec } from '../runtime.ts';

/** Shown whole, one of these would give away far more than a tool. */
const SHARED = ['/tmp', '/var/tmp', '/dev/shm', '/run/user', '/proc', '/dev'];

/** Collects host paths to show read-only at their own place, with the links that lead to them. */
export class Exposure {
  private readonly paths = new Set<string>();
  private readonly passed = new Map<string, Link>();
  private readonly writable: string[];

  constructor(private readonly spec: SandboxSpec) {
    this.writable = [spec.dir, ...spec.mounts.filter((mount) => mount.writable).map((mount) => mount.source)];
  }

  get home(): string {
    return this.spec.home;
  }

  /** Shows the path if it exists and is safe to show, and returns its real path if so. */
  add(path: string): string | undefined {
    if (!existsSync(path)) return undefined;
    const real = realPath(path);
    if (this.isTooWide(real) || (real !== path && !this.addLinksTo(path))) return undefined;
    this.paths.add(real);
    return real;
  }

  /** Fails where a link on the way lies in a place that the sandbox writes, since it could point at anything. */
  addLinksTo(path: string): boolean {
    const links = linksOnTheWayTo(path);
    if (links.some((link) => this.isWritable(link.path))) return false;
    for (const link of links) this.passed.set(link.path, link);
    return true;
  }

  isWritable(path: string): boolean {
    return this.writable.some((dir) => contains(dir, path));
  }

  isTooWide(path: string): boolean {
    return [this.home, ...SHARED].some((place) => contains(path, place));
  }

  /** A test for what has been added so far. */
  snapshot(): (path: string) => boolean {
    const paths = [...this.paths];
    return (path) => paths.some((shown) => contains(shown, path));
  }

  mounts(): Mount[] {
    const paths = [...this.paths];
    const isCovered = (path: string): boolean =>
      paths.some(
        (other) => other !== path && contains(other, path) && this.isWritable(other) === this.isWritable(path),
      );
    return paths.filter((path) => !isCovered(path)).map((path) => ({ source: path, target: path, writable: false }));
  }

  /** The links that no mount brings along. */
  links(): Link[] {
    const mirrored = this.spec.mounts.filter(({ source, target }) => source === target).map(({ target }) => target);
    const shown = [...this.paths, ...mirrored];
    return [...this.passed.values()].filter((link) => !shown.some((path) => contains(path, link.path)));
  }
}
