import { shortenHome } from '../../base/paths.ts';
import { describeSources, withUnit } from '../../config/view.ts';
import { bind, type KeyTable } from '../ui/keys.ts';
import { accent, attention, bold, clip, fit, inverse, type Line, lineWidth, muted, rule, wrap } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';
import { box, INSET, place, show } from '../ui/widgets.ts';
import { createProfile, deleteProfile, editField, pickScope, saveField } from './actions.ts';
import { type Field, labelOf, oneLine, SettingsModel } from './model.ts';

const HEADER_ROWS = 3;
const LABEL_WIDTH = 25;
const STATE_WIDTH = 14;
const HELP_ROWS = 5;
/** Below this width a row has no room to say where its value comes from. */
const NARROW = 54;
/** From this width the help stands beside the list, with room for the whole value. */
const WIDE = 128;
/** No screen shows more of a value, and wrapping 200 KB for each frame would be felt. */
const SHOWN_CHARACTERS = 6000;

export const settingsKeys: KeyTable<{ ui: Ui; model: SettingsModel; close(): void }> = {
  title: 'Settings',
  bindings: [
    { keys: ['Enter', 'e'], help: 'edit the setting', hint: 'edit', run: ({ ui, model }) => editField(ui, model) },
    { keys: ['Tab', 'Right', 'l'], help: 'next profile', hint: 'profile', run: ({ model }) => model.step(1) },
    { keys: ['BTab', 'Left', 'h'], help: 'previous profile', run: ({ model }) => model.step(-1) },
    { keys: ['p'], help: 'choose a profile', run: ({ ui, model }) => pickScope(ui, model) },
    {
      keys: ['r', 'Delete'],
      help: 'reset to inherited',
      hint: 'reset',
      when: ({ model }) => model.list.selected?.own !== undefined,
      run: ({ ui, model }) => saveField(ui, model, undefined),
    },
    { keys: ['n'], help: 'new profile', hint: 'new', run: ({ ui, model }) => createProfile(ui, model) },
    {
      keys: ['d'],
      help: 'delete the profile',
      hint: 'delete',
      when: ({ model }) => model.hasOwnTable,
      run: ({ ui, model }) => deleteProfile(ui, model),
    },
    {
      keys: ['x'],
      help: 'none, not inherited',
      hint: 'none',
      when: ({ model: { list } }) => list.selected?.key.type.clearable === true && list.selected.value !== undefined,
      run: ({ ui, model }) => saveField(ui, model, false),
    },
    { keys: ['Escape', 'q'], help: 'back', hint: 'back', pinned: true, run: ({ close }) => close() },
  ],
};

/** Shows the Settings screen, and resolves once it is left. Every change is saved at once. */
export function openSettings(ui: Ui, projectRoot: string): Promise<void> {
  const model = new SettingsModel(ui.env, projectRoot);
  const { list } = model;
  const element = box(INSET);
  const help = box({ parent: element });
  element.append(list.element);
  const more = box({ parent: element });
  const draw = (): void => {
    const { width, height } = element;
    show(element, [
      [bold(accent('Settings')), '  ', muted(shortenHome(model.file, ui.env))],
      scopeTabs(model, width),
      rule(width, model.notice ? attention(`! ${model.notice}`) : muted(scopeTitle(model))),
    ]);
    const wide = width >= WIDE;
    const listWidth = wide ? Math.floor(width * 0.55) : width;
    const helpRows = !wide && height - HEADER_ROWS >= 2 * HELP_ROWS ? HELP_ROWS : 0;
    place(list.element, { top: HEADER_ROWS, bottom: Math.max(1, helpRows), width: listWidth });
    place(help, wide ? { top: HEADER_ROWS, left: listWidth + 3 } : { bottom: 0, height: helpRows });
    list.draw((field) => row(field, model, listWidth - 2));
    const hintWidth = lineWidth(list.scrollHint);
    place(more, { left: listWidth - hintWidth, bottom: Math.max(0, helpRows - 1), width: hintWidth, height: 1 });
    show(more, [list.scrollHint]);
    const field = list.selected;
    if (!field) return;
    const lines = wide
      ? [bold(labelOf(field)), '', ...explain(field), '', shownValue(field)]
      : [rule(width), ...explain(field)];
    show(
      help,
      lines.flatMap((line) => wrap(line, help.width)),
    );
  };
  return ui.open((close) => ({
    element,
    movable: list,
    keys: () => bind(settingsKeys, { ui, model, close }),
    draw,
    onMouse: (mouse) => list.onMouse(mouse) && mouse.action === 'double-click' && editField(ui, model),
  }));
}

/** Scrolls so that the present scope is always among the tabs that show. */
function scopeTabs({ scopes, scopeIndex }: SettingsModel, width: number): Line {
  const tabs = scopes.map((scope, index) => {
    const name = scope?.name ?? 'Global';
    return index === scopeIndex ? bold(inverse(`[${name}]`)) : ` ${name} `;
  });
  let first = scopeIndex;
  while (first > 0 && lineWidth(tabs.slice(first - 1, scopeIndex + 2)) < width - 1) first--;
  return [first > 0 && muted('…'), tabs.slice(first)];
}

function scopeTitle({ profile }: SettingsModel): string {
  if (!profile) return 'For every sandboxed session';
  return oneLine(profile.description) || (profile.extends ? `Extends ${profile.extends}` : profile.name);
}

function row(field: Field, model: SettingsModel, width: number): Line {
  const value = oneLine(shownValue(field).slice(0, 2 * width));
  const labelWidth = Math.min(LABEL_WIDTH, Math.floor(width / 2));
  const stateWidth = width >= NARROW ? STATE_WIDTH : 0;
  return [
    fit([clip(labelOf(field), labelWidth - 1), ' '], labelWidth),
    fit(field.from.length > 0 ? value : muted(value), width - labelWidth - stateWidth),
    fit(state(field, model.profile !== undefined), stateWidth, 'right'),
  ];
}

function state({ own, from, key }: Field, inProfile: boolean): Line {
  const isList = key.type.form === 'list' || key.type.form === 'secrets';
  if (from.at(-1)?.origin === 'project' && !isList) return attention('! project');
  if (own === undefined) return muted(inProfile || from.length > 0 ? 'inherited' : 'default');
  if (!inProfile) return accent('● set');
  return accent(isList ? '● added to' : '● overridden');
}

function explain(field: Field): Line[] {
  const origin = field.path.length === 1 || field.path[0] === 'agents' ? field.from.at(-1)?.origin : undefined;
  const { help, type } = field.key;
  const takes = type.form !== 'prose' && ` It takes ${type.takes}.`;
  return [help, muted([`From: ${origin ?? describeSources(field.from)}.`, takes])];
}

function shownValue({ key, value }: Field): string {
  return withUnit(key.type, value).slice(0, SHOWN_CHARACTERS);
}
