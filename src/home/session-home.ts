import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../agents/agent.ts';
import type { Env } from '../base/env.ts';
import { Folder } from '../base/folder.ts';
import { withLock } from '../base/lock.ts';
import { fileContent } from '../credentials/files.ts';
import { writeBlocks } from './blocks.ts';
import { type Ledger, ledgerFormat, MIN_SECRET_LENGTH } from './ledger.ts';
import { type HomePlan, NOTICE_NAMES, ledgerFile, ramHome, usersEnv } from './plan.ts';
import { linkLastingEntries } from './ram-folders.ts';
import { copySettings } from './session-settings.ts';
import { joinSharedFile } from './shared-file.ts';
import { carryUserSettings } from './user-settings.ts';

interface SessionHome {
  plan: HomePlan;
  agents: Agent[];
  runDir: string;
  /** Where the runtime will mount something, relative to the home. */
  mountPoints: string[];
  secrets: string[];
  copyUserSettings: boolean;
  writablePlaces: string[];
  env: Env;
  warn(text: string): void;
}

/** Brings the lasting home up to date for the agents, and makes the session's RAM folders. */
export async function prepareSessionHome(session: SessionHome): Promise<Ledger> {
  const { plan, agents, runDir, env, warn, writablePlaces } = session;
  const [home, ram] = [new Folder(plan.dir), new Folder(ramHome(runDir))];
  mkdirSync(ram.root, { recursive: true, mode: 0o700 });
  for (const [path, file] of Object.entries(plan.files)) {
    ram.write(path, fileContent(file), file.executable ? 0o700 : 0o600);
  }
  const ledger = await withLock(plan.dir, () => {
    for (const agent of agents) {
      carryUserSettings(agent, {
        home,
        env: usersEnv(plan, env),
        warn,
        writablePlaces,
        wanted: session.copyUserSettings,
        prompt: plan.prompts[agent.name],
      });
      const { promptFile } = agent.home;
      if (promptFile) writeNotices(promptFile, plan, promptFile in plan.files ? ram : home);
      addMissingFiles(agent, home);
    }
    const made = makeLedger(session, copyAllSettings(session, home, ram));
    linkLastingEntries(made, inStateFolders(agents, 'history'), home, ram);
    return made;
  });
  ledgerFormat.write(ledgerFile(runDir), ledger);
  for (const shared of plan.shared) await joinSharedFile(shared, runDir, env);
  return ledger;
}

function addMissingFiles({ home: { aliases = {}, seeds = {} } }: Agent, home: Folder): void {
  for (const [path, to] of Object.entries(aliases)) {
    if (!home.stat(path)?.isFile() && home.readLink(path) !== to) home.symlink(path, to);
  }
  for (const [path, content] of Object.entries(seeds)) if (!home.stat(path)) home.write(path, content);
}

function writeNotices(promptFile: string, { notices }: HomePlan, folder: Folder): void {
  writeBlocks(folder, promptFile, Object.fromEntries(NOTICE_NAMES.map((name) => [name, notices[name]])));
}

function copyAllSettings({ plan, agents, warn }: SessionHome, home: Folder, ram: Folder): Ledger['settings'] {
  const settings: Ledger['settings'] = {};
  for (const [path, fleetingKeys] of agents.flatMap((agent) => Object.entries(agent.home.settings))) {
    const overlay = plan.settings[path] ?? {};
    // A file from `cfg` takes the lasting one's place, and nothing of it is saved.
    const isGiven = path in plan.files;
    const base = copySettings(path, overlay, isGiven ? ram : home, ram);
    if (!isGiven) settings[path] = { base: base ?? overlay, fleetingKeys };
    if (base) continue;
    warn(`~/${path} in the sandbox is not valid, so it was put aside`);
    if (!isGiven) home.moveAside(path);
  }
  return settings;
}

function makeLedger({ plan, agents, mountPoints, secrets }: SessionHome, settings: Ledger['settings']): Ledger {
  return {
    dir: plan.dir,
    ramFolders: plan.ramFolders,
    fleeting: [...inStateFolders(agents, 'volatile'), ...Object.keys(plan.files), ...mountPoints],
    credentialFiles: agents.flatMap((agent) => agent.signIn.files),
    secrets: secrets.filter((secret) => secret.length >= MIN_SECRET_LENGTH),
    shared: plan.shared,
    settings,
  };
}

function inStateFolders(agents: Agent[], names: 'history' | 'volatile'): string[] {
  return agents.flatMap(({ home }) => home[names].map((name) => join(home.stateDir ?? '', name)));
}
