import { type Layer, parseLayer } from './layer.ts';
import type { Source } from './source.ts';

/** Set by the build to the result of `packLayer`, which spares each start the parsing and checking of the shipped file. */
declare const SHIPPED_LAYER: string | undefined;

type Packed = Omit<Layer, 'file' | 'profiles' | 'agents'> & { profiles: [string, never][]; agents: [string, never][] };

export function shippedLayer(source: Source): Layer {
  const packed = typeof SHIPPED_LAYER === 'string' ? (JSON.parse(SHIPPED_LAYER) as Packed) : undefined;
  if (packed?.text !== source.text) return parseLayer('built-in', source);
  return {
    ...packed,
    file: source.file,
    profiles: new Map(packed.profiles),
    agents: new Map(packed.agents),
    mcp: new Map(),
  };
}

export function packLayer({ file, profiles, agents, ...rest }: Layer): string {
  return JSON.stringify({ ...rest, profiles: [...profiles], agents: [...agents] });
}
