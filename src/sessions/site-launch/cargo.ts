import type { PortableSettings } from '../../config/portable.ts';
import type { Source } from '../../credentials/cfg.ts';
import type { HomeFile } from '../../credentials/files.ts';
import type { UsersPart } from '../../pipeline/credentials/users-part.ts';

/** What a launch takes along besides the project. It travels as JSON in the launch's call, and holds secrets. */
export interface Cargo {
  settings: PortableSettings;
  usersPart: Omit<UsersPart, 'home'>;
  /** Absent for a session with no sandbox. */
  source?: Source;
  /** The user's settings for git and the agents, by their paths in a home. These hold no secret, and go to the disk. */
  homeFiles: Record<string, HomeFile>;
}
