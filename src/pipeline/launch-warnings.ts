import { hasOption, takeOption } from '../agents/options.ts';
import type { Config } from '../config/load.ts';
import { listProfiles } from '../config/profiles.ts';
import type { RuntimeName, Settings } from '../config/settings.ts';
import { TRAITS } from '../runtimes/traits.ts';

/** Launch options that no agent has. */
const ONLY_OURS = [
  '--runtime',
  '--instruction',
  '--no-instruction',
  '--no-yolo',
  '--credentials',
  '--publish',
  '--mount',
  '--on',
];

/** Warns of launch options that were put after the agent, where they are the agent's and change no sandbox. */
export function misplacedOptions([agent, ...args]: string[], config: Config): string[] {
  const profiles = listProfiles(config).flatMap(({ name, roles }) => [name, ...roles]);
  const { value: profile } = takeOption(args, ['-p', '--profile'], (value) => profiles.includes(value));
  return [...(profile ? [`-p ${profile}`] : []), ...ONLY_OURS.filter((option) => hasOption(args, [option]))].map(
    (option) => `${option} comes after ${agent}, so ${agent} gets it. Put sandmux's own options before the command.`,
  );
}

export function unusedImage({ image, runtime: asked }: Settings, runtime: RuntimeName): string[] {
  if (!image || asked !== 'auto' || !TRAITS[runtime].hasHostPrograms) return [];
  return [`the image ${image} is not used, because auto took ${runtime}. Set runtime to podman or docker for it.`];
}
