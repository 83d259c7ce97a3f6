import { cluster } from '../../../fixtures/sites/subject.ts';
import { testSessionsOn } from '../../../fixtures/sites/suite.ts';

testSessionsOn('a cluster', cluster);
