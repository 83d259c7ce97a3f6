// Each program in `dist` is this file, built with the name of the bundle that it runs.
import { loadBundle, warmBundle } from './bundles.ts';

declare const BUNDLE: string;

const words = process.argv.slice(2);
const isCommand =
  BUNDLE === 'sandmux' && /^[a-z]+$/.test(words[0] ?? '') && !words.some((word) => /^(-h|--help)$/.test(word));

const bundle = BUNDLE === 'sandmux' && words[0] === 'run' ? 'run' : BUNDLE;

if (process.env.SANDMUX_WARM_CACHE) warmBundle(bundle);
else loadBundle(bundle, isCommand ? words[0] : undefined);
