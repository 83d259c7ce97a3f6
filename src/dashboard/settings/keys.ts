import type { KeyTable, Ui } from '../ui/index.ts';
import { editField, saveField } from './edit-field.ts';
import type { SettingsModel } from './model.ts';
import { createProfile, deleteProfile, pickScope } from './profiles.ts';

interface Screen {
  ui: Ui;
  model: SettingsModel;
  close(): void;
}

export const settingsKeys: KeyTable<Screen> = {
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
