import { changedFiles, hunksOf, type ChangedFile } from '../../git/checkpoints/diff.ts';
import type { Store } from '../../git/checkpoints/store.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { rangeOf, type Extent } from '../../sessions/review/changes.ts';
import { openSessionStore } from '../../sessions/review/open.ts';
import type { Ui } from '../ui/ui.ts';
import { List } from '../ui/widgets.ts';
import { DiffPane } from './diff-pane.ts';
import type { Merges } from './merges.ts';

/** What the review screen shows. */
export class Review {
  extent: Extent = 'all';
  files: ChangedFile[] = [];
  readonly list = new List(() => this.files);
  /** The selected file's diff. Absent until it has been read. */
  pane: DiffPane | undefined;
  /** Leaves the screen, once it is open. */
  close = (): void => {};
  private shown: ChangedFile | undefined;

  constructor(
    readonly ui: Ui,
    readonly store: Store,
    readonly merges: Merges,
    public session: Session,
  ) {}

  /** The session as it is now, since it may have stopped or ended a turn while the screen was open. */
  currentSession(): Session {
    this.session = findSession(this.ui.env, this.session.id);
    return this.session;
  }

  async reload(extent = this.extent): Promise<void> {
    if (this.session.site) await openSessionStore(this.currentSession(), this.ui.env);
    await this.load(extent);
  }

  /** Reads the files as they are on this machine. */
  async load(extent = this.extent): Promise<void> {
    const path = this.list.selected?.path;
    this.files = await changedFiles(this.store, await rangeOf(this.currentSession(), this.store, extent, this.ui.env));
    this.extent = extent;
    this.list.index = this.files.findIndex((file) => file.path === path);
    this.currentSession();
    await this.showSelected();
  }

  async showSelected(): Promise<void> {
    const file = this.list.selected;
    if (file === this.shown) return;
    this.shown = file;
    this.pane = undefined;
    const lines = file ? await hunksOf(this.store, file) : [];
    if (file === this.shown) this.pane = new DiffPane(lines);
  }

  moveFile(by: number): Promise<void> {
    this.list.move(by);
    return this.showSelected();
  }

  /** Past a file's last hunk comes the next file. */
  async moveHunk(by: number): Promise<void> {
    if (!this.pane?.moveHunk(by)) await this.moveFile(by);
  }
}
