import type { PullRequest } from '../../../records/session.ts';

/** What a branch is proposed to. It is stored with the session. */
export interface Proposal {
  host: string;
  /** The repository that has the branch, such as `me/shop`. */
  source: string;
  /** The repository that has the base. */
  target: string;
  branch: string;
  base: string;
}

export interface Text {
  title: string;
  body: string;
}

/** A pull request as its server describes it. */
export interface Described extends Text, Pick<PullRequest, 'url' | 'state'> {
  number: number;
  /** The commit that it proposes. */
  head: string;
  /** The commit of the base that it has become. */
  mergedAs?: string;
}

export interface Check {
  name: string;
  outcome: NonNullable<PullRequest['checks']>;
  url?: string;
  /** Its output, or what else the server says of it. */
  readLog(): Promise<string>;
}

export interface Comment {
  id: string;
  author: string;
  text: string;
  /** A file, with the line if it still has one. */
  place?: string;
  /** Whether it is by someone with no part in the repository. */
  isOutsiders?: boolean;
}

/** Requests to a server's REST API, made by the user's own program with their sign-in. */
export interface Api {
  json<T>(path: string, send?: { method: string; body: object }): Promise<T>;
  /** All pages of a list. `field` names it where it is wrapped in an object. */
  list<T>(path: string, field?: string): Promise<T[]>;
  text(path: string): Promise<string>;
}

/** One kind of server that has pull requests. */
export interface Forge {
  /** Its command line program. */
  program: string;
  /** The public server. */
  host: string;
  /** Variables in which the user may name a server of their own. */
  hostVariables: string[];
  /** Keeps the program from calling anything but the API. */
  quietEnv: Record<string, string>;
  /** The page on which a person opens one by hand. */
  newPage(origin: string, proposal: Proposal): string;
  findOpen(api: Api, proposal: Proposal): Promise<Described | undefined>;
  open(api: Api, proposal: Proposal, text: Text, draft: boolean): Promise<Described>;
  edit(api: Api, proposal: Proposal, request: Described, text: Partial<Text>): Promise<Described>;
  read(api: Api, proposal: Proposal, number: number): Promise<Described>;
  checks(api: Api, proposal: Proposal, request: Described): Promise<Check[]>;
  comments(api: Api, proposal: Proposal, number: number): Promise<Comment[]>;
}
