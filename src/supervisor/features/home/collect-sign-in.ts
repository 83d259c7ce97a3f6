import xterm from '@xterm/headless';
import type { Agent } from '../../../agents/agent.ts';
import { Folder } from '../../../base/folder.ts';
import { isWhole } from '../../../credentials/files.ts';
import type { SavedSignIn } from '../../../credentials/sets.ts';
import { findToken } from '../../../home/mask.ts';
import { ramHome } from '../../../home/plan.ts';
import type { Feature, Supervised } from '../../core/feature.ts';

export type Collected = Omit<SavedSignIn, 'id'>;

/** At the end of a sign-in flow, hands over the credential files that it wrote and the token that it printed, if any. */
export function collectSignIn({ signIn }: Agent, take: (collected: Collected) => void): Feature {
  return (session) => {
    const { token } = signIn.login;
    const readScreen = token && recordScreen(session);
    return async () => {
      const ram = new Folder(ramHome(session.plan.runDir));
      const files: Collected['files'] = {};
      for (const path of signIn.files) {
        const text = ram.read(path)?.toString();
        if (isWhole(text)) files[path] = text;
      }
      const printed = token && readScreen && findToken(await readScreen(), token.pattern);
      if (printed) take({ files: {}, env: { [token.variable]: printed } });
      else if (signIn.files.slice(0, signIn.signsIn).some((path) => path in files)) take({ files, env: {} });
    };
  };
}

/** The agent draws with cursor movements, so only a terminal can tell what it printed. */
function recordScreen({ terminal, events }: Supervised): () => Promise<string[]> {
  const screen = new xterm.Terminal({
    cols: terminal?.columns ?? 80,
    rows: terminal?.rows ?? 24,
    allowProposedApi: true,
  });
  events.on('output', (data) => screen.write(data));
  events.on('resize', (columns, rows) => screen.resize(columns, rows));
  return async () => {
    await new Promise<void>((resolve) => screen.write('', resolve));
    const { active } = screen.buffer;
    const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString(true) ?? '');
    screen.dispose();
    return rows;
  };
}
