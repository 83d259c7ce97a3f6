import { bind, movementKeys, type Ui, type View } from '../ui/index.ts';
import { drawSettings } from './draw.ts';
import { editField } from './edit-field.ts';
import { settingsKeys } from './keys.ts';
import { type Place, SettingsModel } from './model.ts';

/** Shows the Settings screen, and resolves once it is left. Every change is saved at once. */
export function openSettings(ui: Ui, place: Place): Promise<void> {
  const model = new SettingsModel(place);
  const view: View = {
    keys: () => [...bind(settingsKeys, { ui, model, close: () => ui.close(view) }), ...bind(movementKeys, model.list)],
    draw: (canvas) => drawSettings(canvas, model),
    onMouse: (mouse) => model.list.onMouse(mouse) && mouse.action === 'double-click' && editField(ui, model),
  };
  return ui.open(view);
}
