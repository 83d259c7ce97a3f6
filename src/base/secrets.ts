const SECRET_NAME =
  /KEY|TOKEN|SECRET|PASS(?!THROUGH)|_PWD|CREDENTIAL|COOKIE|AUTH(?!OR(?!IZ))|PRIVATE|SIGNATURE|(^|_)(PAT|DSN)$/i;
const SECRET_VALUE = /:\/\/[^/\s]*@|\b(sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|AKIA|eyJ)[\w-]{8}|PRIVATE KEY/;

/** A guess, for variables of the user's own. The agents' keys are marked as secrets and need none. */
export function looksSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) || SECRET_VALUE.test(value);
}
