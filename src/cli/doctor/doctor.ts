import { type JsonOption, report } from '../output.ts';
import { formatTable } from '../table.ts';
import { workingDirectory } from '../working-directory.ts';
import { runChecks } from './checks.ts';
import type { Finding } from './finding.ts';

const MARKS: Record<Finding['status'], string> = { ok: '✓', note: '·', warning: '!', failed: '✗' };

/** Fails only for what keeps a sandboxed session from starting. */
export async function doctor(options: JsonOption): Promise<void> {
  const checks = await runChecks(process.env, workingDirectory());
  const ok = checks.every(({ status }) => status !== 'failed');
  report(options, { ok, checks }, () => formatTable(checks.flatMap(rows)));
  if (!ok) process.exitCode = 1;
}

function rows({ name, status, detail, cure }: Finding): string[][] {
  return [[`${MARKS[status]} ${name}`, detail], ...(cure?.split('\n') ?? []).map((line) => ['', `  ${line}`])];
}
