import { unknown } from 'zod/mini';
import type { Prompter } from '../../base/prompter.ts';
import { makeCall } from '../caller.ts';
import { ServerConnection } from '../connection.ts';
import { LostContactError } from '../errors.ts';
import type { SetupOptions, Site, SiteEntry, SiteFinding, Watcher } from '../site.ts';
import { explainSsh, serverScript, signIn, sshArgv, unattended, unattendedEnv } from './command.ts';

/** A host that the user's own ssh reaches. One connection and one server carry all its sessions. */
export class SshSite implements Site {
  private connection?: Promise<ServerConnection>;

  constructor(private readonly entry: SiteEntry) {}

  connect(): Promise<ServerConnection> {
    return (this.connection ??= ServerConnection.open({
      site: this.entry.name,
      env: unattendedEnv(this.entry),
      argv: sshArgv(this.entry, serverScript(this.entry), unattended(this.entry)),
      explain: (stderr, exitCode) => explainSsh(this.entry, stderr, exitCode),
    }));
  }

  async watch({ dashboard, signal, onReport }: Watcher): Promise<void> {
    const connection = await this.connect();
    const request = { name: 'watch', site: this.entry.name, args: { dashboard } };
    try {
      await makeCall(connection.open(), request, unknown(), { onNote: onReport, signal });
    } catch (error) {
      if (signal.aborted) return;
      throw error instanceof LostContactError && !connection.isOpen ? await connection.closed : error;
    }
    throw new LostContactError(this.entry.name);
  }

  close(): void {
    void this.connection?.then(
      (connection) => connection.close(),
      () => undefined,
    );
  }

  signIn(prompter: Prompter, problem: string): Promise<boolean> {
    return signIn(this.entry, prompter, problem);
  }

  async setUp(options: SetupOptions): Promise<SiteFinding[]> {
    return (await import('./setup.ts')).setUpHost(this.entry, options);
  }
}
