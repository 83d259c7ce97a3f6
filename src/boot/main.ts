// Each program in `dist` is this file, built with the name of the bundle that it runs.
import { loadBundle, warmBundle } from './bundles.ts';

declare const BUNDLE: string;

if (process.env.SANDMUX_WARM_CACHE) warmBundle(BUNDLE);
else loadBundle(BUNDLE);
