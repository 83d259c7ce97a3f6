// The supervisor's program. It may be started before its launch has been planned; `agent` says what to expect.
import { standBy } from './standby.ts';

const [runDir = '', expected] = process.argv.slice(2);
void standBy(runDir, expected === 'agent').then(() => import('./main.ts'));
