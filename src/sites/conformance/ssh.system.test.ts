import { sshHost } from '../../../fixtures/sites/subject.ts';
import { testSessionsOn } from '../../../fixtures/sites/suite.ts';

testSessionsOn('an ssh host', sshHost);
