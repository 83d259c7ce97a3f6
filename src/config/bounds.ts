/** What one settings file may hold, all far above real use. Its size is bounded in `base/text-file.ts`. */
export const BOUNDS = {
  /** Arrays and inline tables within each other. A valid file needs four. */
  nesting: 32,
  listLength: 10_000,
  profiles: 1000,
  agents: 100,
  /** Profiles in one chain of `extends`. */
  extendsDepth: 100,
} as const;
