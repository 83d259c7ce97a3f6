/**
 * Takes an option out of an agent's arguments, in the forms `--name value`, `--name=value` and `-nvalue`. The last
 * value is returned, as the agents let the last one win. What follows `--` is no option.
 */
export function takeOption(
  args: string[],
  names: string[],
  wanted: (value: string) => boolean = () => true,
): { value?: string; rest: string[] } {
  const rest: string[] = [];
  let value: string | undefined;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (arg === '--') return { value, rest: [...rest, ...args.slice(index)] };
    const apart = names.includes(arg);
    const found = apart ? args[index + 1] : attachedValue(arg, names);
    if (found === undefined || !wanted(found)) rest.push(arg);
    else [value, index] = [found, apart ? index + 1 : index];
  }
  return { value, rest };
}

/** Whether one of these options is among the arguments, with or without a value. */
export function hasOption(args: string[], names: string[]): boolean {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return options.some((arg) => names.some((name) => arg === name || arg.startsWith(`${name}=`)));
}

function attachedValue(arg: string, names: string[]): string | undefined {
  const prefixes = names.flatMap((name) => (name.startsWith('--') ? [`${name}=`] : [`${name}=`, name]));
  const prefix = prefixes.find((candidate) => arg.startsWith(candidate));
  return prefix && arg.slice(prefix.length);
}
