import type { Env } from '../base/env.ts';
import { shortenHome } from '../base/paths.ts';
import type { Session } from '../records/session.ts';
import { type LaunchSummary, readLaunchSummary, settingsChanged } from '../sessions/launch-summary.ts';
import { costText, dollars, isUnknown, shortCount } from '../usage/spent.ts';
import type { MainScreen } from './actions.ts';
import {
  branchOf,
  changesLabel,
  conflictLabels,
  dotted,
  duration,
  endingLabel,
  keyTo,
  portLabels,
  retryLabel,
  runtimeLabel,
  size,
  useLabels,
} from './board/labels.ts';
import { statusLabel } from './board/status.ts';
import { behindLabel, checkLabel, pullRequestLabel } from './board/work.ts';
import { type Page, textScreen } from './ui/dialogs.ts';
import { bind, type KeyTable } from './ui/keys.ts';
import { attention, bad, bold, clip, fit, heading, joined, type Line, muted, plainText, wrap } from './ui/text.ts';

type Section = [label: string, lines: Line[]];

const LABEL_WIDTH = 13;
const MAX_ARGUMENT_LENGTH = 80;
const MAX_TASK_LENGTH = 2000;
const CHECK_LINES = 30;

export const detailKeys: KeyTable<() => void> = {
  title: 'Details',
  bindings: [{ keys: ['Escape', 'q', 'v'], help: 'back', hint: 'back', run: (close) => close() }],
};

/** Shows what the session really got at its last start. */
export async function openDetails({ ui, board }: MainScreen, opened: Session): Promise<void> {
  const checkOutput = opened.state.check === 'failed' ? await failedCheckLines(opened, ui.env) : [];
  const summary = readLaunchSummary(opened, ui.env);
  const changed = settingsChanged(opened, ui.env) && [
    attention('! Settings have changed since launch. '),
    keyTo('e', 'on the main screen applies them.'),
  ];
  const read = (width: number): Page => {
    const session = board.all.find(({ id }) => id === opened.id) ?? opened;
    const sections = [
      ...stateSections(session, ui.env, checkOutput),
      ...(summary ? launchSections(summary, ui.env) : []),
    ];
    return { header: [heading(bold(session.name)), changed], text: sections.flatMap((it) => layOut(it, width)) };
  };
  return ui.open((close) => textScreen(bind(detailKeys, close), read));
}

function stateSections(session: Session, env: Env, checkOutput: Line[]): Section[] {
  const { state, program, profile, dir, request, group, task } = session;
  return [
    [
      'Status',
      [
        dotted([statusLabel(state.status), endingLabel(session), retryLabel(session, Date.now())]),
        bad(state.error),
        state.cure,
      ],
    ],
    ['Site', [session.site, bad(state.unreachable)]],
    ['Warnings', state.warnings.map(attention)],
    [
      'Session',
      [dotted([program, request.model, `profile ${profile}`, runtimeLabel(session), group && `group ${group}`])],
    ],
    ['Task', [task && clip(task, MAX_TASK_LENGTH)]],
    ['Directory', [dotted([shortenHome(dir, env), branchOf(session), changesLabel(session)])]],
    ['Work', [dotted([state.merged && 'merged', checkLabel(session).long, behindLabel(session).long])]],
    ['Check', checkOutput],
    ['Pull request', [pullRequestLabel(session).long, state.pr?.url]],
    ['Conflicts', conflictLabels(session)],
    ['Ports', portLabels(session)],
    ['Limits', [limitsLabel(session)]],
    ['In use', [dotted(useLabels(session, Date.now()).map(({ long }) => long))]],
    ...spentSections(session),
  ];
}

async function failedCheckLines(session: Session, env: Env): Promise<Line[]> {
  const { lastCheck } = await import('../sessions/review/check.ts');
  const check = await lastCheck(session, env).catch(() => undefined);
  const { tailOf } = await import('../sessions/review/in-sandbox.ts');
  return check ? [muted(`$ ${check.command}`), tailOf(check.output, CHECK_LINES).trimEnd()] : [];
}

function spentSections({ state: { spent } }: Session): Section[] {
  if (!spent) return [];
  if (isUnknown(spent)) return [['Tokens', [muted('unknown')]]];
  const counts = [
    `${shortCount(spent.inputTokens)} input`,
    `${shortCount(spent.outputTokens)} output`,
    `${shortCount(spent.cacheReadTokens)} cache read`,
    `${shortCount(spent.cacheWriteTokens)} cache write`,
  ];
  const remarks = [
    spent.equivalent && 'what it would cost with an API key',
    spent.unpriced && "a model's price is unknown",
    spent.incomplete && 'some use could not be counted',
  ];
  return [
    ['Tokens', [dotted(counts)]],
    ['Cost', [dotted([costText(spent), ...remarks.map((remark) => remark && muted(remark))])]],
  ];
}

function launchSections(summary: LaunchSummary, env: Env): Section[] {
  const { network, instruction, argv, image, variables, mounts } = summary;
  const mountLine = ({ source, target, writable }: LaunchSummary['mounts'][number]): Line => [
    writable ? attention('rw ') : muted('ro '),
    shortenHome(target, env),
    source !== target && muted(` from ${shortenHome(source, env)}`),
  ];
  return [
    ['Instruction', [instruction ?? muted('none')]],
    [
      'Network',
      [dotted([network.mode, listed('more ports', network.allowedPorts), listed('host ports', network.hostPorts)])],
    ],
    ['Hosts', [joined(network.allowedDomains, ', ')]],
    ['Command', [argv.map(shownArgument).join(' ')]],
    ['Image', [image ?? undefined]],
    ['Mounts', mounts.toSorted((a, b) => Number(b.writable) - Number(a.writable)).map(mountLine)],
    ['Variables', [muted(variables.join(' '))]],
  ];
}

/** From the state, which knows of limits that were raised since the launch. */
function limitsLabel({ state: { limits } }: Session): Line {
  const labels = [
    limits?.diskMb && `disk ${size(limits.diskMb)}`,
    limits?.memoryMb && `memory ${size(limits.memoryMb)}`,
    limits?.cpus && `${limits.cpus} CPUs`,
    limits?.maxProcesses && `${limits.maxProcesses} processes`,
    limits?.timeoutSeconds && `time ${duration(limits.timeoutSeconds)}`,
    limits?.maxTokens && `${shortCount(limits.maxTokens)} tokens`,
    limits?.maxCostUsd && `cost ${dollars(limits.maxCostUsd)}`,
  ].flatMap((label) => label || []);
  return labels.length > 0 ? dotted(labels) : muted('none');
}

function shownArgument(word: string): string {
  const shown = plainText(clip(word, MAX_ARGUMENT_LENGTH));
  return /^[^\s'"]+$/.test(shown) ? shown : JSON.stringify(shown);
}

function listed(label: string, ports: number[]): Line {
  return ports.length > 0 && `${label} ${ports.join(', ')}`;
}

function layOut([label, lines]: Section, columns: number): Line[] {
  return lines
    .filter(plainText)
    .flatMap((line) => wrap(line, columns - LABEL_WIDTH))
    .map((row, index) => [fit(index === 0 && muted(label), LABEL_WIDTH), row]);
}
