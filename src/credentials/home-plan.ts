/** What is done to the sandbox's home before the start. */
export interface HomePlan {
  /** The lasting home on the host. */
  dir: string;
}
