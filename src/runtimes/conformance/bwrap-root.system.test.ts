import { conformance } from './suite.ts';

conformance('bwrap-root');
