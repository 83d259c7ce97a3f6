import * as assert from 'uvu/assert';
import { tests } from '../../../../fixtures/harness/index.ts';
import { FIRST_SIZE, readCast, RECORDINGS } from '../../../../fixtures/recorder/cast.ts';
import { agents } from '../../../agents/table.ts';
import { readQuestion } from './question.ts';
import { Screen } from './screen.ts';
import { StatusTracker } from './status-tracker.ts';

const test = tests('status on recordings of the real agents');

/** Plays a recording at its own pace without waiting, and returns what was made of each marked situation. */
async function replay(name, rules) {
  const screen = new Screen(FIRST_SIZE.columns, FIRST_SIZE.rows);
  const tracker = new StatusTracker(rules);
  const situations = [];
  let changes = [];
  let lastOutput = 0;
  const observe = (now) => {
    const before = tracker.activity;
    if (tracker.observe(screen.view(), now, now - lastOutput) !== before) changes.push({ now, to: tracker.activity });
  };
  for (const [seconds, kind, data] of readCast(name)) {
    const now = seconds * 1000;
    while (tracker.dueAt <= now) observe(tracker.dueAt);
    if (kind === 'r') screen.resize(...data.split('x').map(Number));
    if (kind === 'o') {
      await screen.write(data);
      observe((lastOutput = now));
    }
    if (kind !== 'm') continue;
    const view = screen.view();
    const seen = { activity: tracker.activity, box: rules.inputBox(view), question: readQuestion(view, rules) };
    const failed = view.report === 'error' || rules.failure?.(view) !== undefined;
    situations.push({ failed, truth: JSON.parse(data), now, changes, picture: view.rows.join('\n'), ...seen });
    changes = [];
  }
  return situations;
}

for (const { name, agent } of RECORDINGS) {
  test(`${name}: every status is right, and no other shows in between`, async () => {
    const situations = await replay(name, agents[agent].interaction.status);
    assert.ok(situations.length >= 20);
    for (const { truth, now, changes, picture, activity, box, question, failed } of situations) {
      const where = `${truth.situation}: ${JSON.stringify({ now, changes, box, question })}\n${picture}`;
      assert.is(activity, truth.activity, where);
      assert.not.ok(failed && activity === 'idle', `a false failure in ${where}`);
      assert.ok(
        changes.every((change) => change.now <= now - truth.seconds * 1000),
        `it came late in ${where}`,
      );
      // On the way from one situation to the next an agent can only work.
      assert.ok(
        changes.slice(0, -1).every(({ to }) => to === 'working'),
        `a false status before ${where}`,
      );
      if (truth.box || truth.about) assert.is(box, truth.box, where);
      if (!truth.about) continue;
      assert.ok(question.detail.includes(truth.about), where);
      assert.match(question.choices[0].label, /^(Yes|Allow once)/, where);
      assert.not.match(question.choices[1].label, / (to|with|for)$/, `a wrapped choice is cut short in ${where}`);
      assert.not.match(question.context.join('\n'), '[[script', where);
    }
  });
}

test.run();
