import { conformance } from './suite.ts';

conformance('docker');
