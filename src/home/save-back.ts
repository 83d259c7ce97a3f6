import { existsSync, rmSync } from 'node:fs';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { Folder } from '../base/folder.ts';
import { withLock } from '../base/lock.ts';
import { knownSecrets, type Ledger, ledgerFormat } from './ledger.ts';
import { ledgerFile, ramHome } from './plan.ts';
import { saveNewEntries } from './ram-folders.ts';
import { saveSettings } from './session-settings.ts';
import { syncSharedFile } from './shared-file.ts';
import { describeUnsaved, keepUnsaved } from './unsaved.ts';

/** Saves the changes to a running session's settings, so that other sessions get them and a crash loses none. */
export function saveChangedSettings(runDir: string): Promise<void> {
  return withLedger(runDir, (ledger, home, ram) => {
    const secrets = knownSecrets(ledger, ram);
    ledgerFormat.write(ledgerFile(runDir), { ...ledger, secrets, settings: saveSettings(ledger, secrets, home, ram) });
  });
}

/** Saves all that should last of a session that has ended. Where that fails, it waits in RAM for another try. */
export async function saveHomeOnExit(runDir: string, env: Env): Promise<void> {
  try {
    await saveHome(runDir, env);
  } catch (error) {
    throw new SandmuxError(describeUnsaved(keepUnsaved(runDir, env), error));
  }
}

/** The ledger is removed only once everything is on the disk. */
export async function saveHome(runDir: string, env: Env): Promise<void> {
  try {
    for (const file of ledgerFormat.read(ledgerFile(runDir))?.shared ?? []) await syncSharedFile(file, runDir, env);
  } finally {
    await withLedger(runDir, (ledger, home, ram) => {
      const secrets = knownSecrets(ledger, ram);
      saveSettings(ledger, secrets, home, ram);
      saveNewEntries(ledger, secrets, home, ram);
    });
  }
  rmSync(ledgerFile(runDir), { force: true });
}

async function withLedger(runDir: string, work: (ledger: Ledger, home: Folder, ram: Folder) => void): Promise<void> {
  const dir = ledgerFormat.read(ledgerFile(runDir))?.dir;
  if (!dir || !existsSync(dir)) return;
  await withLock(dir, () => {
    // Read again, since another command's sweep may have got here first.
    const ledger = ledgerFormat.read(ledgerFile(runDir));
    if (ledger) work(ledger, new Folder(dir), new Folder(ramHome(runDir)));
  });
}
