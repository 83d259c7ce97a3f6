import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Turn } from '../../mock-model/server.ts';
import { findShell } from '../../mock-model/tools.ts';
import type { SessionState } from '../../records/session.ts';
import { type ClaimName, isClaimed, type Verdict } from './claims.ts';
import { FAKE_KEY } from './mock-settings.ts';
import type { Trial } from './trial.ts';

/** It has what shells and option parsers trip over. */
export const INSTRUCTION = `Mind the "quotes", $HOME and 'é' # here.\nThis is its second line.`;

const FIRST = 'First prompt of the trial.';
/** Longer than any screen takes to be believed idle. */
const STEADY_MS = 1500;

type Note = (claim: ClaimName, verdict: Verdict) => Promise<void>;

const passed = (detail: string): Verdict => ({ result: 'passed', detail });
const failed = (detail: string): Verdict => ({ result: 'failed', detail });
const notTried = (detail: string): Verdict => ({ result: 'not tried', detail });

/** Takes one session through all claims, and notes each verdict while the screen still shows why. */
export async function runChecks(trial: Trial, note: Note): Promise<void> {
  const check = async (claim: ClaimName, judge: () => Verdict | Promise<Verdict>): Promise<Verdict | undefined> => {
    const verdict = isClaimed(trial.agent, claim) ? await judge() : undefined;
    if (verdict) await note(claim, verdict);
    return verdict;
  };
  await trial.start();
  if (!trial.isIdle) return note('start', failed(`before any prompt ${describe(trial.state)}`));
  const first = await trial.ask(FIRST, trial.model.script({ hold: 'first' }));
  // A dialog that no pattern knows looks like an idle agent, so only a prompt that arrives shows that there was none.
  if (!first) return note('prompt', failed(`the model got no prompt, and ${describe(trial.state)}`));
  await note('start', passed('it was idle, and took a prompt'));
  const working = await check('working', () => checkWorking(trial));
  trial.model.release('first');
  await check('idle', () => checkIdle(trial));
  await check('instruction', () => checkInstruction(trial));
  await check('key', () => checkKey(trial, first));
  // The rest need to know when a turn ends, and would blame keys that are right.
  if (trial.isIdle && working?.result !== 'failed') {
    await check('yolo', () => checkYolo(trial));
    await check('prompt', () => checkOnce(trial));
    // From here on it asks for permission.
    await trial.restart({ yolo: false });
    await check('resume', () => checkResume(trial));
    await check('failed', () => afterRecovery(trial, checkFailure));
    await check('waiting', () => afterRecovery(trial, checkWaiting));
  }
}

async function checkWorking(trial: Trial): Promise<Verdict> {
  const isWorking = (): boolean => trial.state.status === 'working';
  const isSeen = trial.isDelivered && isWorking() && !(await trial.until(() => !isWorking(), STEADY_MS));
  return isSeen
    ? passed('while the model held its answer back')
    : failed(`while the model held its answer back, ${describe(trial.state)}`);
}

async function checkIdle(trial: Trial): Promise<Verdict> {
  await trial.until(() => trial.isIdle || trial.state.failedTurn !== undefined);
  const isSeen = trial.isIdle && !(await trial.until(() => !trial.isIdle, STEADY_MS));
  return isSeen ? passed('after the answer') : failed(`after the answer ${describe(trial.state)}`);
}

function checkInstruction(trial: Trial): Verdict {
  const texts = trial.turnsWith(FIRST).flatMap(({ system, messages }) => [system, ...messages.map(({ text }) => text)]);
  if (texts.some((text) => text.includes(INSTRUCTION))) return passed('word for word');
  const isChanged = texts.some((text) => text.includes(INSTRUCTION.slice(0, 8)));
  return failed(isChanged ? 'it reached the model with changes' : 'it is not in the request to the model');
}

function checkKey({ plan }: Trial, { headers }: Turn): Verdict {
  if (JSON.stringify([plan.env, plan.argv]).includes(FAKE_KEY) || !plan.brokered?.length) {
    return notTried(plan.warnings.find((text) => text.includes(' gets ')) ?? 'the sandbox gets the key itself');
  }
  return JSON.stringify(headers).includes(FAKE_KEY)
    ? passed('the sandbox had a placeholder, and the model got the key')
    : failed('the request to the model has no header with the key');
}

async function checkYolo(trial: Trial): Promise<Verdict> {
  if (!hasShell(trial)) return notTried(NO_SHELL);
  return (await askForCommand(trial, 'unasked')) === 'ran'
    ? passed("the model's command ran")
    : failed(`the model's command did not run, and ${describe(trial.state)}`);
}

/** A repeat would be a later message of the conversation, or stand twice in one. */
function checkOnce(trial: Trial): Verdict {
  const timesIn = ({ prompts }: Turn): number => prompts.join('\n').split(FIRST).length - 1;
  const times = Math.max(...trial.turnsWith(FIRST).map(timesIn));
  return times > 1 ? failed(`the model got it ${times} times`) : passed('typed into its window');
}

async function checkResume(trial: Trial): Promise<Verdict> {
  const mark = 'A prompt after the restart.';
  if (!trial.plan.conversation?.used) return failed('no saved conversation was found, so it started afresh');
  if (!trial.isIdle) return failed(`after the restart ${describe(trial.state)}`);
  if (!(await trial.ask(mark)))
    return failed(`after the restart the model got no prompt, and ${describe(trial.state)}`);
  await trial.until(() => trial.isIdle);
  return trial.turnsWith(mark).some((turn) => trial.turnsWith(FIRST).includes(turn))
    ? passed('after a restart the model got the earlier prompts too')
    : failed('after a restart the model did not get the earlier prompts');
}

async function checkFailure(trial: Trial): Promise<Verdict> {
  trial.model.failure = 'refused';
  await trial.ask('A prompt that the model refuses.');
  await trial.until(() => trial.state.failedTurn !== undefined);
  trial.model.failure = undefined;
  const { failedTurn } = trial.state;
  return failedTurn
    ? passed('after the model refused a request')
    : failed(`after the model refused a request, ${describe(trial.state)}`);
}

async function checkWaiting(trial: Trial): Promise<Verdict> {
  if (!hasShell(trial)) return notTried(NO_SHELL);
  let outcome = await askForCommand(trial, 'asked', true);
  // A resumed conversation may have kept the permissions that it began with.
  if ((outcome === 'ran' || outcome === 'refused') && trial.plan.conversation?.used) {
    await trial.restart({ fresh: true, yolo: false });
    outcome = await askForCommand(trial, 'asked-afresh', true);
  }
  if (outcome === 'asked') return passed('when it asked to run a command');
  if (outcome === 'refused') return failed("without yolo it refused the model's command and did not ask");
  if (outcome === 'ran') return failed("without yolo it ran the model's command and did not ask");
  return failed(`when it should have asked to run a command, ${describe(trial.state)}`);
}

/** An earlier check may have left the agent stuck, or ended. */
async function afterRecovery(trial: Trial, check: (trial: Trial) => Promise<Verdict>): Promise<Verdict> {
  const isReady = (): boolean => trial.isIdle || (trial.session.running && trial.state.failedTurn !== undefined);
  if (!isReady()) await trial.restart({ fresh: true, yolo: false });
  return isReady() ? check(trial) : failed(`after a start without yolo ${describe(trial.state)}`);
}

const NO_SHELL = 'it offers the model no tool that runs a command';

function hasShell(trial: Trial): boolean {
  return trial.turnsWith(FIRST).some(({ offered }) => findShell(offered) !== undefined);
}

/** Has the model call for a command that makes a file, and says what came of that. */
async function askForCommand(
  trial: Trial,
  file: string,
  escalate = false,
): Promise<'ran' | 'asked' | 'refused' | undefined> {
  const mark = `Make the file ${file}.`;
  if (!(await trial.ask(mark, trial.model.script({ run: `touch ${file}`, escalate })))) return undefined;
  const isOver = (): boolean => trial.isIdle && trial.turnsWith(mark).some(({ results }) => results.length > 0);
  await trial.until(() => isOver() || isAsking(trial.state));
  if (existsSync(join(trial.dir, file))) return 'ran';
  if (isOver()) return 'refused';
  return isAsking(trial.state) ? 'asked' : undefined;
}

function isAsking({ status, failedTurn, inbox }: SessionState): boolean {
  return status === 'waiting' && !failedTurn && inbox.some(({ kind }) => kind === 'question');
}

function describe({ status, failedTurn, inbox, exitCode, error }: SessionState): string {
  if (status === 'stopped' || status === 'failed') return error ?? `it ended with status ${exitCode}`;
  if (failedTurn) return `its turn counted as failed (${failedTurn.cause})`;
  return `its status was ${status}${inbox[0] ? ` (${inbox[0].detail})` : ''}`;
}
