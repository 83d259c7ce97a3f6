import { conformance } from './suite.ts';

conformance('podman');
