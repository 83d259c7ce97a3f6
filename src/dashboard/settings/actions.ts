import { UsageError } from '../../base/errors.ts';
import { checkProfileName } from '../../config/address.ts';
import { agentName } from '../../config/agent-keys.ts';
import { agentNames } from '../../config/agents.ts';
import { saveProfiles, setSetting, unsetSetting } from '../../config/edit.ts';
import { profileName } from '../../config/entry-types.ts';
import { formatValue } from '../../config/format-value.ts';
import { profileId } from '../../config/layer.ts';
import { listProfiles } from '../../config/profiles.ts';
import { formatPath } from '../../config/source.ts';
import { fromBlock, fromWords } from '../../config/typed-value.ts';
import { inheritedValue, withUnit } from '../../config/view.ts';
import { confirm, pick } from '../ui/dialogs.ts';
import { askLine, editText } from '../ui/editor.ts';
import { good } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';
import { type Field, labelOf, oneLine, type SettingsModel } from './model.ts';

/** Opens the editor that suits the selected setting. Leaving it empty removes the setting, which then inherits. */
export async function editField(ui: Ui, model: SettingsModel): Promise<void> {
  model.reload();
  const field = model.list.selected;
  if (!field) return;
  const { type } = field.key;
  const title = `${labelOf(field)} (${model.profile?.name ?? 'global'})`;
  const inherited = oneLine(withUnit(type, inheritedValue(model.config, field)).slice(0, 400));
  const choices =
    type === profileName ? otherProfiles(model) : type === agentName ? agentNames(model.config) : type.choices;
  const text = ownText(field);

  if (type.form === 'secrets') {
    ui.flash(`Change these with: sandmux config set ${formatPath(field.path)}.NAME.hosts HOST`);
  } else if (choices) {
    const options = choices.map((value) => ({ label: value, value }));
    const inherit = { label: 'inherit', note: inherited, value: '' };
    const chosen = await pick(ui, { title, options: [...options, inherit], initial: text });
    if (chosen !== undefined) await store(ui, model, chosen === '' ? undefined : fromWords(type, [chosen]));
  } else if (type.item) {
    const note = `One entry a line: ${type.item.takes}.`;
    const placeholder = inherited === 'none' ? undefined : `These add to: ${inherited}`;
    const accept = (typed: string): unknown => store(ui, model, typed.trim() ? fromBlock(type, typed) : undefined);
    await editText(ui, { title, text, note, placeholder, accept });
  } else if (type.form === 'prose') {
    const placeholder = inherited === 'none' ? 'Type or paste the text.' : `Inherited: ${inherited}`;
    const accept = (typed: string): unknown => store(ui, model, typed || undefined);
    await editText(ui, { title, text, note: field.key.help, placeholder, accept });
  } else {
    const note = `It takes ${type.takes}. Empty inherits.`;
    const accept = (typed: string): unknown => store(ui, model, typed.trim() ? fromWords(type, [typed]) : undefined);
    await askLine(ui, { title, text, note, placeholder: inherited, accept });
  }
}

/** Replaces the selected setting with one key, so it asks first where that drops text that took work to write. */
export async function saveField(ui: Ui, model: SettingsModel, value: false | undefined): Promise<void> {
  const field = model.list.selected;
  if (field?.own && ['prose', 'list', 'secrets'].includes(field.key.type.form)) {
    const question = { title: `Drop your ${labelOf(field)}?`, lines: [ownText(field).slice(0, 400)], yes: 'drop it' };
    if (!(await confirm(ui, question))) return;
  }
  await store(ui, model, value);
}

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

async function store(ui: Ui, model: SettingsModel, value: unknown): Promise<void> {
  const field = model.list.selected;
  if (!field) return;
  await (value === undefined ? unsetSetting(model.file, field.path) : setSetting(model.file, field.path, value));
  model.reload();
  ui.flash(good(`✓ Saved ${labelOf(field)}. It applies from the next start.`));
}

function ownText({ own, key: { type } }: Field): string {
  if (own === undefined || (own === false && type.form === 'prose')) return '';
  if (!Array.isArray(own)) return withUnit(type, own);
  // Such entries would not read back from one line each.
  return own.some((entry) => /^\s*(\[|$)|[\r\n]/.test(String(entry))) ? formatValue(own) : own.join('\n');
}

function otherProfiles({ config, profile }: SettingsModel): string[] {
  return listProfiles(config)
    .map(({ name }) => name)
    .filter((name) => name !== profile?.name);
}
