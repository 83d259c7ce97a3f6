import type { AgentTable } from '../agents/entry.ts';
import { agentsIn } from '../agents/table.ts';
import { Folder } from '../base/folder.ts';
import { knownSecrets, MIN_SECRET_LENGTH } from './ledger.ts';
import { ramHome } from './plan.ts';

interface Session {
  agents: string[];
  agentSettings?: AgentTable;
  env: Record<string, string>;
  secretNames: string[];
  runDir: string;
  homePlan?: { secrets: string[] };
}

/** What may stand between two characters of a secret on a screen: a row's end, an indent or a change of colour. */
const GAP = /\s|\x1b\[[\d;]*m/g;

/** Blots out a session's keys, its sign-ins and a token that its agent printed, in rows that are to go to the disk. */
export function maskSecrets(rows: string[], session: Session): string[] {
  const { env, secretNames, runDir, homePlan } = session;
  const signIns = agentsIn(session).map(({ signIn }) => signIn);
  const plainRows = rows.map((row) => row.replace(/\x1b\[[\d;]*m/g, ''));
  const printed = signIns.flatMap(({ login }) => (login.token && findToken(plainRows, login.token.pattern)) ?? []);
  const given = [...secretNames.map((name) => env[name] ?? ''), ...(homePlan?.secrets ?? []), ...printed];
  const credentialFiles = signIns.flatMap(({ files }) => files);
  const secrets = knownSecrets({ secrets: given, credentialFiles }, new Folder(ramHome(runDir)))
    .map((secret) => secret.replace(GAP, ''))
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH);

  const text = rows.join('\n');
  const packed = text.replace(GAP, '');
  const hidden = new Set<number>();
  for (const secret of secrets) {
    for (let at = packed.indexOf(secret); at >= 0; at = packed.indexOf(secret, at + secret.length)) {
      for (let index = at; index < at + secret.length; index++) hidden.add(index);
    }
  }
  if (hidden.size === 0) return rows;
  let index = 0;
  const blot = (match: string, gap?: string): string => gap ?? (hidden.has(index++) ? '*' : match);
  return text.replace(new RegExp(`(${GAP.source})|[^]`, 'g'), blot).split('\n');
}

/** A token is longer than a row, so it goes on in the rows below it that hold nothing else and follow a full one. */
export function findToken(rows: string[], pattern: RegExp): string | undefined {
  const first = rows.findLastIndex((row) => pattern.test(row));
  const width = rows[first]?.trimEnd().length ?? 0;
  let text = rows[first]?.trim() ?? '';
  for (
    let row = first + 1;
    rows[row - 1]?.trimEnd().length === width && /^\s*[\w-]+\s*$/.test(rows[row] ?? '');
    row++
  ) {
    text += rows[row]?.trim();
  }
  return pattern.exec(text)?.[0];
}
