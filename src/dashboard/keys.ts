import type { Session } from '../records/session.ts';
import * as actions from './actions.ts';
import type { MainScreen } from './actions.ts';
import { openFilter } from './board/filter.ts';
import { isOpen } from './board/work.ts';
import { openDetails } from './details.ts';
import { prune, remove } from './removal.ts';
import type { Binding, KeyTable } from './ui/keys.ts';

type Rule = Pick<Binding<MainScreen>, 'when' | 'run'>;

const anyShown = ({ board }: MainScreen): boolean => board.shown.length > 0;

function onSelected(
  run: (dashboard: MainScreen, session: Session) => unknown,
  applies: (session: Session, dashboard: MainScreen) => unknown = () => true,
): Rule {
  return {
    when: (dashboard) => !!dashboard.board.selected && !!applies(dashboard.board.selected, dashboard),
    run: (dashboard) => dashboard.board.selected && run(dashboard, dashboard.board.selected),
  };
}

const feedback = (): Promise<typeof import('./review/feedback.ts')> => import('./review/feedback.ts');

const isAuthor = ({ reviewOf }: Session): boolean => !reviewOf;
const hasBranch = (session: Session): boolean => !!session.worktree && isAuthor(session);

const hasWork = ({ board: { selected } }: MainScreen): boolean =>
  !!selected?.state.changes?.files && !selected.state.merged;

/** The session itself if it is a review, and otherwise its latest. */
function reviewFor(session: Session, { board }: MainScreen): Session | undefined {
  return session.reviewOf ? session : board.all.findLast(({ reviewOf }) => reviewOf === session.id);
}

/** In the order of the hint bar, whose end is cut first. */
export const mainKeys: KeyTable<MainScreen> = {
  title: 'Main screen',
  bindings: [
    { keys: ['Enter'], help: 'attach', hint: 'attach', ...onSelected(actions.attach) },
    { keys: ['n'], help: 'new session', hint: 'new', run: actions.newSession },
    {
      keys: ['Escape'],
      help: 'clear marks or filter',
      hint: 'clear',
      when: ({ board }) => board.marked.length > 0 || board.filter !== '' || board.problems.length > 0,
      run: ({ board }) => board.clear(),
    },
    {
      keys: ['c'],
      help: 'try a failed turn again',
      hint: 'continue',
      when: ({ board }) => board.targets.some(actions.isRetriable),
      run: actions.retry,
    },
    {
      keys: ['F'],
      help: "send a review's findings",
      hint: 'send findings',
      suggested: ({ board: { selected } }) => !!selected?.reviewOf && !!selected.state.reply,
      ...onSelected(async (it, session) => (await feedback()).sendFindings(it, session), reviewFor),
    },
    {
      keys: ['b'],
      help: 'send back check or comments',
      hint: 'send back',
      suggested: ({ board: { selected } }) =>
        selected?.state.status !== 'working' && [selected?.state.check, selected?.state.pr?.checks].includes('failed'),
      ...onSelected(
        async (it, session) => (await feedback()).sendBack(it, session),
        ({ state }) => state.check === 'failed' || isOpen(state.pr),
      ),
    },
    {
      keys: ['C'],
      help: 'compare a group, pick',
      hint: 'compare',
      ...onSelected(actions.compare, ({ group }) => group),
    },
    { keys: ['D'], help: 'diff, commit, merge, undo', hint: 'diff', ...onSelected(actions.review) },
    {
      keys: ['A'],
      help: 'the whole answer',
      hint: 'answer',
      suggested: ({ board }) => !!board.selected?.state.reply,
      ...onSelected(actions.answer, ({ agent }) => agent),
    },
    {
      keys: ['m'],
      help: 'send a prompt',
      hint: 'prompt',
      when: ({ board }) => board.targets.some(({ running }) => running),
      run: actions.prompt,
    },
    {
      keys: ['x'],
      help: 'stop',
      hint: 'stop',
      when: ({ board }) => board.targets.some(actions.isStoppable),
      run: actions.stop,
    },
    {
      keys: ['I'],
      help: 'interrupt the turn',
      when: ({ board }) => board.targets.some(actions.isInTurn),
      run: actions.interrupt,
    },
    {
      keys: ['z'],
      help: 'hibernate',
      when: ({ board }) => board.targets.some(actions.isAwakeAndIdle),
      run: actions.hibernate,
    },
    {
      keys: ['S'],
      help: 'sync with the base',
      hint: 'sync',
      suggested: ({ board }) => board.targets.some(({ state }) => state.behind && !state.merged),
      when: ({ board }) => board.targets.some(hasBranch),
      run: async (it) => (await import('./review/sync.ts')).sync(it, it.board.targets.filter(hasBranch)),
    },
    {
      keys: ['V'],
      help: 'have an agent review it',
      hint: 'review',
      suggested: hasWork,
      ...onSelected(async (it, session) => (await feedback()).startReview(it, session), isAuthor),
    },
    {
      keys: ['p'],
      help: 'pull request',
      hint: 'PR',
      suggested: hasWork,
      ...onSelected(async (it, session) => (await import('./review/pull-request.ts')).propose(it, session), hasBranch),
    },
    {
      keys: ['T'],
      help: 'run the check',
      ...onSelected(async (it, session) => (await feedback()).runCheck(it, session), isAuthor),
    },
    {
      keys: ['e'],
      help: 'restart',
      hint: 'restart',
      when: anyShown,
      run: (it) => actions.restart(it, it.board.targets),
    },
    { keys: ['E'], help: 'restart afresh', when: anyShown, run: (it) => actions.restart(it, it.board.targets, true) },
    {
      keys: ['R'],
      help: 'restore all interrupted',
      when: ({ board }) => board.interrupted.length > 0,
      run: (it) => actions.restart(it, it.board.interrupted),
    },
    { keys: ['d'], help: 'delete', hint: 'delete', when: anyShown, run: remove },
    { keys: ['P'], help: 'prune', run: prune },
    { keys: ['v'], help: 'details', hint: 'details', ...onSelected(openDetails) },
    { keys: ['l'], help: 'logs', hint: 'logs', ...onSelected(actions.logs) },
    { keys: ['i'], help: 'inbox', hint: 'inbox', run: (it) => it.openInbox() },
    { keys: ['w'], help: 'next that waits', hint: 'next', when: anyShown, run: actions.attachNext },
    {
      keys: ['/'],
      help: 'filter',
      hint: 'filter',
      when: ({ board }) => board.all.length > 0,
      run: ({ ui, board }) => openFilter(ui, board),
    },
    { keys: ['r'], help: 'rename', hint: 'rename', ...onSelected(actions.rename) },
    {
      keys: ['t'],
      help: 'shell in the sandbox',
      hint: 'shell',
      ...onSelected(actions.shell, ({ running }) => running),
    },
    { keys: ['f'], help: 'fork', hint: 'fork', ...onSelected(actions.fork, isAuthor) },
    { keys: ['o'], help: 'publish a port', ...onSelected(actions.publish, ({ running }) => running) },
    { keys: ['Space'], help: 'mark', hint: 'mark', when: anyShown, run: ({ board }) => board.toggleMark() },
    { keys: ['a'], help: 'mark all', when: anyShown, run: ({ board }) => board.toggleAllMarks() },
    {
      keys: [...'123456789'],
      help: 'select',
      run: ({ board }, key) => Number(key) <= board.shown.length && board.selectAt(Number(key) - 1),
    },
    { keys: ['s'], help: 'settings', hint: 'settings', pinned: true, run: actions.settings },
    { keys: ['q', 'C-c'], help: 'quit; sessions go on', hint: 'quit', pinned: true, run: (it) => it.quit() },
  ],
};
