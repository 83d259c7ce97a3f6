import { looksSecret } from '../../base/secrets.ts';
import { fileContent } from '../../credentials/files.ts';
import { holdsPlaceholder } from '../../credentials/placeholders.ts';
import type { Plan } from '../plan.ts';
import { passedNames } from './conceal.ts';

/** Names a real secret that the sandbox is given, if it has one. In doubt, it has. */
export function realSecretIn(plan: Plan): string | undefined {
  const { env, homePlan, broker } = plan;
  const isReal = (value = ''): boolean => value !== '' && !holdsPlaceholder(value);
  const passed = passedNames(plan).filter((name) => looksSecret(name, env[name] ?? ''));
  const variable = [...plan.secretNames, ...passed].find((name) => isReal(env[name]));
  if (variable) return `the real ${variable}`;
  const agent = plan.agents.find((name) => !plan.brokered?.includes(name));
  if (agent) return `the real credentials of ${agent}`;
  const isLent = (secret: string): boolean => broker?.grants.some(({ value }) => value.includes(secret)) ?? false;
  if (homePlan?.secrets.some((secret) => isReal(secret) && !isLent(secret))) return 'a real secret in its settings';
  const isSecretLine = (line: string): boolean => isReal(line) && looksSecret('', line);
  const files = Object.entries(homePlan?.files ?? {});
  const [path] = files.find(([, file]) => fileContent(file).toString().split('\n').some(isSecretLine)) ?? [];
  return path && `a real secret in ~/${path}`;
}
