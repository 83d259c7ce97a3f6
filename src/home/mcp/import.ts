import { looksSecret } from '../../base/secrets.ts';
import { checkValue } from '../../config/check-value.ts';
import { MCP_KEYS, type McpSetting } from '../../config/mcp.ts';
import type { FoundServer } from './find.ts';
import { translate } from './translate.ts';

export interface ImportedServer {
  name: string;
  /** The agent's file that it is from. */
  file: string;
  setting: McpSetting;
  /** Whether it is added to an `mcp` list. */
  given: boolean;
  /** The variables that take the place of its secrets, and still have to be set. */
  variables: string[];
}

/** Names that any server may use, and that therefore get its name in front. */
const COMMON_NAME = /^(API_?|ACCESS_|AUTH_)?(KEY|TOKEN|SECRET|PASSWORD)$/;

/**
 * Makes settings of the servers that are not among `declared`. `valueOf` gives the user's variables. The notes say what
 * was passed over.
 */
export function importServers(
  found: FoundServer[],
  declared: string[],
  valueOf: (variable: string) => string | undefined,
): { servers: ImportedServer[]; notes: string[] } {
  const sources = new Map(declared.map((name) => [name.toLowerCase(), "sandmux's settings"]));
  const secrets = new Map<string, string>();
  const servers: ImportedServer[] = [];
  const notes: string[] = [];
  for (const { name, entry, agent, file, isEnabled, isLocal } of found) {
    const earlier = sources.get(name.toLowerCase());
    if (earlier) {
      notes.push(`${name} of ${file} is passed over for the one in ${earlier}`);
      continue;
    }
    const variables = new Set<string>();
    const { setting, dropped } = translate(entry, agent, (secret, label) => {
      const isFree = (variable: string): boolean => (secrets.get(variable) ?? valueOf(variable) ?? secret) === secret;
      const variable = variableFor(name, label, isFree);
      secrets.set(variable, secret);
      if (valueOf(variable) === undefined) variables.add(variable);
      return `\${${variable}}`;
    });
    const unusable = Object.entries(MCP_KEYS).find(
      ([key, { type }]) => key in setting && 'problem' in checkValue(type, setting[key as keyof McpSetting]),
    );
    if (unusable) {
      notes.push(`${name} of ${file} is passed over, because sandmux cannot use its ${unusable[0]}`);
      continue;
    }
    const heldBack = [
      !isEnabled && 'it is switched off there',
      isLocal && 'it is for this project only',
      dropped.length > 0 && `sandmux has no setting for its ${dropped.join(', ')}`,
    ].find(Boolean);
    if (heldBack) notes.push(`${name} is added to no mcp list, because ${heldBack}`);
    sources.set(name.toLowerCase(), file);
    servers.push({ name, file, setting, given: !heldBack, variables: [...variables] });
  }
  return { servers, notes };
}

/** A variable of the server's keeps its name where it can. Any other name says that it is a secret's. */
function variableFor(server: string, label: string, isFree: (variable: string) => boolean): string {
  if (/^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(label) && !COMMON_NAME.test(label) && isFree(label)) return label;
  const part = /^(authorization)?$/i.test(label) ? 'token' : label.replace(/^x-/i, '');
  const words = `${server}_${part}${looksSecret(part, '') ? '' : '_secret'}`;
  const base = words.toUpperCase().replace(/\W+/g, '_').replace(/^\d/, '_$&');
  let variable = base;
  for (let number = 2; !isFree(variable); number++) variable = `${base}_${number}`;
  return variable;
}
