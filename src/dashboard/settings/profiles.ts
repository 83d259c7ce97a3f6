import { UsageError } from '../../base/errors.ts';
import { checkProfileName } from '../../config/address.ts';
import { saveProfiles, unsetSetting } from '../../config/edit.ts';
import { profileId } from '../../config/layer.ts';
import { askLine, confirm, good, pick, type Ui } from '../ui/index.ts';
import type { SettingsModel } from './model.ts';

export async function pickScope(ui: Ui, model: SettingsModel): Promise<void> {
  const options = model.scopes.map((scope) => ({
    label: scope?.name ?? 'Global',
    note: scope ? scope.description : 'For every sandboxed session',
    value: scope?.name ?? '',
  }));
  const chosen = await pick(ui, { title: 'Settings of', options, initial: model.profile?.name ?? '' });
  if (chosen !== undefined) model.show(chosen);
}

/** The new profile extends the one that is shown, or the default one, so that it starts out usable. */
export async function createProfile(ui: Ui, model: SettingsModel): Promise<void> {
  const parent = model.profile?.name ?? 'default';
  const accept = async (typed: string): Promise<void> => {
    const name = checkProfileName(typed.trim());
    model.reload();
    const taken = model.config.profiles.get(profileId(name));
    if (taken) throw new UsageError(`${name} already stands for the profile ${taken.name}`, 'Choose another name.');
    await saveProfiles(model.file, new Map([[name, { extends: parent }]]));
    model.reload(name);
    ui.flash(good(`✓ Created the profile ${name}.`));
  };
  await askLine(ui, { title: 'Name of the new profile', note: `It extends ${parent}. You can change that.`, accept });
}

export async function deleteProfile(ui: Ui, model: SettingsModel): Promise<void> {
  model.reload();
  if (!model.profile || !model.hasOwnTable) return;
  const { name, builtIn } = model.profile;
  const question = builtIn
    ? { title: `Drop your changes to ${name}?`, lines: ['The built-in profile stays.'], yes: 'drop them' }
    : {
        title: `Delete the profile ${name}?`,
        lines: ['Sessions that use it cannot restart without it.'],
        yes: 'delete',
      };
  if (!(await confirm(ui, question))) return;
  await unsetSetting(model.file, ['profiles', name]);
  model.reload();
  ui.flash(good(builtIn ? `✓ ${name} is as it was shipped.` : `✓ Deleted the profile ${name}.`));
}
