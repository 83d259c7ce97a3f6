import { thisMachine } from '../../../fixtures/sites/subject.ts';
import { testSessionsOn } from '../../../fixtures/sites/suite.ts';

testSessionsOn('this machine', thisMachine);
