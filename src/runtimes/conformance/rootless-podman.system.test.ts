import { conformance } from './suite.ts';

conformance('rootless-podman');
