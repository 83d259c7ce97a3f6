import { conformance } from './suite.ts';

conformance('bwrap-ordinary');
