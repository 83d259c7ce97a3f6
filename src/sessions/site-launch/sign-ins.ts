import { agentsIn } from '../../agents/table.ts';
import type { Source } from '../../credentials/cfg.ts';
import type { Address } from '../../credentials/choose-key.ts';
import { variableSource } from '../../credentials/env-files.ts';
import { fileContent, homeFile, type HomeFile } from '../../credentials/files.ts';
import { holdsWithheld, withoutRefreshTokens } from '../../credentials/withheld.ts';
import type { SignInPlan } from '../../network/broker/grants.ts';
import type { ChosenAgent } from '../../pipeline/credentials/chosen.ts';
import type { Plan } from '../../pipeline/plan.ts';

/** A sign-in whose refresh token has stayed here: in a saved set, or else in `text`. */
export type LentSignIn = Omit<SignInPlan, 'agent'>;

type Files = Record<string, HomeFile>;

/** The agents' credentials as a site may have them: with no refresh token, and nothing that was not chosen. */
export function lendSignIns(
  draft: Plan,
  chosen: ChosenAgent[],
  source: Source | undefined,
): { agents: ChosenAgent[]; source?: Source; signIns: LentSignIn[]; warnings: string[] } {
  const paths = agentsIn(draft).flatMap(({ signIn }) => signIn.files);
  const lend = (files: Files): Files =>
    Object.fromEntries(
      Object.entries(files).map(([name, file]) => [
        name,
        paths.includes(name) ? homeFile(withoutRefreshTokens({ name, text: `${fileContent(file)}` })) : file,
      ]),
    );
  const agents = chosen.map(({ credentials, ...rest }) => {
    const choices = credentials.choices.map((choice) => ({
      ...{ ...choice, passedOver: undefined },
      address: choice.address && withoutVariables(choice.address),
    }));
    return { ...rest, credentials: { ...credentials, choices, files: lend(credentials.files), shared: [] } };
  });
  const signIns = chosen.flatMap(({ name, credentials }) =>
    Object.entries(credentials.files).flatMap(([path, file]): LentSignIn[] => {
      const text = `${fileContent(file)}`;
      if (!holdsWithheld(withoutRefreshTokens({ name: path, text }))) return [];
      const shared = credentials.shared.find((other) => other.path === path);
      const providers = draft.agentSecrets?.find(({ agent }) => agent === name)?.providers ?? [];
      return [{ path, providers, ...(shared ? { shared } : { text }) }];
    }),
  );
  const warning = 'With hide_keys = false a site cannot have a sign-in renewed. Restart the session when it expires.';
  return {
    agents,
    signIns,
    source: source && { ...source, exported: { ...source.exported, files: lend(source.exported.files) } },
    warnings: signIns.length > 0 && !draft.settings.hide_keys ? [warning] : [],
  };
}

function withoutVariables({ url, source }: Address): Address {
  return { url, source: source && variableSource(source.title, {}, { isUntrusted: source.isUntrusted }) };
}
