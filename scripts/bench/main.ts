// Takes one measure, inside the isolation that the tests have, and prints its rows as JSON.
import { runCleanups } from '../../fixtures/harness/cleanup.ts';
import { MEASURES } from './measures.ts';

const rows = await MEASURES[process.argv[2] ?? '']?.();
await runCleanups();
console.log(JSON.stringify(rows));
process.exit();
