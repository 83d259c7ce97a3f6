import { shortenHome } from '../../base/paths.ts';
import { describeSources, withUnit } from '../../config/view.ts';
import {
  accent,
  attention,
  bold,
  type Canvas,
  clip,
  fit,
  type Line,
  lineWidth,
  muted,
  styled,
  wrap,
} from '../ui/index.ts';
import { type Field, labelOf, oneLine, type SettingsModel } from './model.ts';

const LABEL_WIDTH = 25;
const STATE_WIDTH = 14;
const HELP_ROWS = 5;
/** Below this width a row has no room to say where its value comes from. */
const NARROW = 54;
/** From this width the help stands beside the list, with room for the whole value. */
const WIDE = 130;
/** No screen shows more of a value, and wrapping 200 KB for each frame would be felt. */
const SHOWN_CHARACTERS = 6000;

export function drawSettings(screen: Canvas, model: SettingsModel): void {
  const canvas = screen.part({ x: 1, width: screen.width - 2 });
  canvas.line(0, [bold(accent('Settings')), '  ', muted(shortenHome(model.file, model.place.env))]);
  canvas.line(1, scopeTabs(model, canvas.width));
  canvas.rule(2, model.notice ? attention(`! ${model.notice}`) : muted(scopeTitle(model)));

  const body = canvas.part({ y: 3 });
  const wide = screen.width >= WIDE;
  const helpRows = body.height >= 2 * HELP_ROWS ? HELP_ROWS : 0;
  const list = wide
    ? body.part({ width: Math.floor(body.width * 0.55) })
    : body.part({ height: body.height - helpRows });
  model.list.draw(list, (field) => row(field, model, list.width - 2));

  const field = model.list.selected;
  if (!field) return;
  const help = wide ? body.part({ x: list.width + 3 }) : body.part({ y: list.height + 1 });
  if (!wide) body.rule(list.height);
  const lines = wide ? [bold(labelOf(field)), '', ...explain(field), '', shownValue(field)] : explain(field);
  help.lines(lines.flatMap((line) => wrap(line, help.width)));
}

/** Scrolls so that the present scope is always among the tabs that show. */
function scopeTabs({ scopes, scopeIndex }: SettingsModel, width: number): Line {
  const tabs = scopes.map((scope, index) => {
    const name = scope?.name ?? 'Global';
    return index === scopeIndex ? styled(`[${name}]`, { bold: true, inverse: true }) : ` ${name} `;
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
  const isList = key.type.form === 'list';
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
