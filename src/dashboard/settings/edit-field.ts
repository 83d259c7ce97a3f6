import { setSetting, unsetSetting } from '../../config/edit.ts';
import { profileName } from '../../config/entry-types.ts';
import { formatValue } from '../../config/format-value.ts';
import { listProfiles } from '../../config/profiles.ts';
import { fromBlock, fromWords } from '../../config/typed-value.ts';
import { inheritedValue, withUnit } from '../../config/view.ts';
import { askLine, confirm, editText, good, pick, type Ui } from '../ui/index.ts';
import { type Field, labelOf, oneLine, type SettingsModel } from './model.ts';

/** Opens the editor that suits the selected setting. Leaving it empty removes the setting, which then inherits. */
export async function editField(ui: Ui, model: SettingsModel): Promise<void> {
  model.reload();
  const field = model.list.selected;
  if (!field) return;
  const { type } = field.key;
  const title = `${labelOf(field)} (${model.profile?.name ?? 'global'})`;
  const inherited = oneLine(withUnit(type, inheritedValue(model.config, field)).slice(0, 400));
  const choices = type === profileName ? otherProfiles(model) : type.choices;
  const text = ownText(field);

  if (choices) {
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
  if (field?.own && ['prose', 'list'].includes(field.key.type.form)) {
    const question = { title: `Drop your ${labelOf(field)}?`, lines: [ownText(field).slice(0, 400)], yes: 'drop it' };
    if (!(await confirm(ui, question))) return;
  }
  await store(ui, model, value);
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
