import { run } from '../../base/run.ts';
import { connect } from '../../records/control.ts';
import type { Session } from '../../records/session.ts';

/** Runs a command beside the agent, in the session's running sandbox. Resolves with its exit code. */
export async function runBesideAgent(
  session: Session,
  { argv, signal, onOutput }: { argv: string[]; signal?: AbortSignal; onOutput(data: Buffer): void },
): Promise<number> {
  const connection = await connect(session);
  try {
    const { file, args, env, cwd } = await connection.request('enter', argv, false);
    const child = run(file, args, { env, cwd, cancelSignal: signal, buffer: false });
    for (const stream of [child.stdout, child.stderr]) stream.on('data', onOutput);
    return (await child).exitCode ?? 1;
  } finally {
    connection.close();
  }
}
