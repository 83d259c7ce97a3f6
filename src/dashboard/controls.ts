import type { Board } from './board/board.ts';
import type { Launcher } from './launch/launcher.ts';
import type { Merges } from './review/merges.ts';
import type { Ui, View } from './ui/index.ts';

/** What the main screen's keys and actions can do to it. */
export interface Controls extends View {
  readonly ui: Ui;
  readonly cwd: string;
  readonly board: Board;
  readonly merges: Merges;
  readonly launcher: Launcher;
  checkSettings(): void;
  openInbox(): Promise<void>;
  /** Does slow work while the keys stay live, with a line for its start and one for its end. */
  report(start: string, work: () => Promise<string | undefined>): void;
  /** Says that the user has gone to another window. */
  wentAway(): void;
  quit(): Promise<void>;
}
