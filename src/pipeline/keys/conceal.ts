import { mapTexts } from '../../agents/tree.ts';
import { splitAssignment } from '../../base/env.ts';
import { looksSecret } from '../../base/secrets.ts';
import { fileContent, homeFile, type HomeFile } from '../../credentials/files.ts';
import { placeholderFor } from '../../credentials/placeholders.ts';
import { MIN_SECRET_LENGTH } from '../../home/ledger.ts';
import { withHomePlan } from '../home-files.ts';
import type { Plan } from '../plan.ts';

/** The variables that `env` or `-e` passes by name. They arrive as they are. */
export function passedNames({ settings }: Plan): string[] {
  return settings.env.map((entry) => splitAssignment(entry)[0]);
}

/** Puts placeholders for these secrets wherever the plan has them: in variables, settings and files. */
export function conceal(plan: Plan, secrets: string[], salt: string): Plan {
  if (!plan.homePlan || secrets.length === 0) return plan;
  const pairs = secrets
    .toSorted((a, b) => b.length - a.length)
    .map((secret) => [secret, placeholderFor(secret, salt)] as const);
  const hide = (text: string, name: string): string =>
    pairs.reduce((next, [secret, placeholder]) => {
      // Claude Code approves a key by its last characters.
      if (name === 'approved' && next && secret.endsWith(next)) return placeholder.slice(-20);
      if (secret.length >= MIN_SECRET_LENGTH) return next.replaceAll(secret, placeholder);
      // A short key, such as a local server's, may be a common word too.
      if (looksSecret(name, '') && next === secret) return placeholder;
      return next.replace(
        /((?:key|token|authorization)"?\s*[:=]\s*"?(?:Bearer )?)([^\s",]+)/gi,
        (all, start: string, word: string) => (word === secret ? start + placeholder : all),
      );
    }, text);
  const hideInFile = (file: HomeFile): HomeFile => ({
    ...file,
    ...homeFile(Buffer.from(hide(fileContent(file).toString('latin1'), ''), 'latin1')),
  });
  const passed = passedNames(plan);
  const { settings, files } = plan.homePlan;
  return withHomePlan(
    { ...plan, env: mapTexts(plan.env, (text, [name = '']) => (passed.includes(name) ? text : hide(text, name))) },
    {
      settings: mapTexts(settings, (text, path) => hide(text, path.at(-1) ?? '')),
      files: Object.fromEntries(Object.entries(files).map(([path, file]) => [path, hideInFile(file)])),
      secrets: [...plan.homePlan.secrets, ...secrets],
    },
  );
}
