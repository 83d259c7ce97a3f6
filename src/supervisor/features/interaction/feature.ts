import { agentOf } from '../../../agents/table.ts';
import type { Activity, Feature } from '../../core/feature.ts';
import { serveInterrupts } from '../interrupt/handler.ts';
import { CheckLoop } from './check-loop.ts';
import { followConversation, watchLoading } from './conversation.ts';
import { Delivery } from './delivery.ts';
import { Failures } from './failures.ts';
import { Monitor } from './monitor.ts';
import { notifyOfChanges } from './notify.ts';
import { PromptQueue } from './prompt-queue.ts';
import { ProviderWait } from './provider-wait.ts';
import { Questions } from './questions.ts';
import { serveScreen } from './screen-service.ts';
import { followSetup } from './setup-progress.ts';
import { guardTaskQueue } from './task-queue.ts';
import { timeTurns } from './turn-time.ts';
import { Typist } from './typist.ts';
import { guardUnfinished } from './unfinished.ts';

/** All that depends on reading the agent's terminal: status, logs, questions, prompts and notifications. */
export const interaction: Feature = (session) => {
  const { terminal, filesDir, plan } = session;
  if (!terminal || !filesDir) return undefined;
  const monitor = new Monitor(session, terminal, agentOf(plan)?.interaction.status);
  const queue = new PromptQueue(filesDir);
  const questions = new Questions(session, terminal, monitor);
  const delivery = new Delivery(
    session,
    monitor,
    queue,
    new Typist(terminal, monitor),
    (text) => {
      failures.notePrompt(text);
      checks?.notePrompt(text);
    },
    () => providerWait.holdsQueue(),
  );
  const failures: Failures = new Failures(
    session,
    monitor,
    queue,
    () => delivery.wake(),
    () => providerWait.update(),
  );
  const checks: CheckLoop | undefined = plan.untilCheck
    ? new CheckLoop(
        session,
        monitor,
        queue,
        (failure, prompt) => failures.leaveToUser(failure, prompt),
        plan.untilCheck,
      )
    : undefined;
  const providerWait: ProviderWait = new ProviderWait(session, {
    retryTurn: () => queue.lengthAhead === 0 && failures.retry(),
    wakeQueue: () => delivery.wake(),
    showTime: () => failures.show(),
  });
  session.handle('retry', () => void (providerWait.tryNow() || failures.retry()));
  serveInterrupts(session, monitor, delivery);
  followSetup(session, monitor);
  guardTaskQueue(session);
  guardUnfinished(session, monitor, queue);
  const saveScreen = serveScreen(session, monitor, filesDir);
  const noteConversation = followConversation(session, monitor);
  const notifyOfEnd = notifyOfChanges(session, queue);
  const stopTiming = timeTurns(session);
  const isLoading = watchLoading(session, monitor);
  const activity = (): Activity => {
    if (monitor.activity !== 'idle') return monitor.activity;
    if (delivery.busy || checks?.busy) return 'working';
    if (isLoading() || session.isPreparing || session.awaitsServers) return 'starting';
    return session.state.failedTurn ? 'waiting' : 'idle';
  };
  session.events.on('prepared', () => delivery.wake());
  monitor.on('view', (view) => {
    failures.update(view, delivery.busy);
    checks?.update(delivery.busy);
    questions.update(view);
    session.setActivity(activity());
    providerWait.see(monitor.rules?.goesOnByItself?.(view) ?? false);
    delivery.update(view);
    if (session.events.listenerCount('box') > 0) session.events.emit('box', monitor.rules?.inputBox?.(view));
  });
  return async () => {
    await monitor.stop();
    await checks?.stop();
    stopTiming();
    providerWait.stop();
    delivery.finish();
    saveScreen();
    noteConversation();
    await notifyOfEnd();
  };
};
