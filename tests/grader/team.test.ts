import { expect, test } from 'vitest';
import { compileLab, readLabFile, referenceFor } from '../../course/compile-lab.ts';
import { findLab } from '../../course/lab-folders.ts';
import { withGrader, workerBundle } from '../../course/node-grader.ts';
import { threadsOf } from '../../course/thread-grader.ts';
import { teamOf } from '../../grader/grader-team.ts';

test.each(['solution.ts', 'starter.ts'])("two workers give one worker's report on first-send's %s", async (file) => {
  const team = teamOf(threadsOf((await workerBundle()).file), 2);
  await withGrader(async (grader) => {
    const lab = await compileLab(findLab('first-send'), grader);
    const job = { labUrl: lab.labUrl, source: readLabFile(lab, file), reference: await referenceFor(lab, 1, grader) };
    const alone = await grader.submit({ ...job, type: 'grade', record: true });
    const ids = lab.info.scenarios.map(({ id }) => id);
    expect(alone.score === alone.maxScore).toBe(file === 'solution.ts');
    expect(await team.check(lab.id, ids, job)).toEqual(alone);
  });
});

/** A team whose workers do only what the test tells them, by scenario. */
function puppets(cores = 2, weights = { a: 1, b: 1, c: 1 }) {
  const [busy, killed, shown] = [new Map(), [], []];
  const team = teamOf((say) => {
    let current = '';
    const post = ({ scenario }) => {
      current = scenario;
      busy.set(scenario, say);
    };
    return { post, terminate: () => killed.push(current) };
  }, cores);
  const tell = (scenario, message) => {
    busy.get(scenario)(message);
    return new Promise((resolve) => setTimeout(resolve));
  };
  const events = { events: '[]', glosses: '[]', startPs: 0 };
  const usage = Object.fromEntries(Object.entries(weights).map(([id, events]) => [id, { events }]));
  const report = team.check('lab', Object.keys(weights), { reference: { seed: 1, usage } }, ({ scenario, output }) =>
    shown.push(...output.map(({ text }) => `${scenario}: ${text}`)),
  );
  return {
    ...{ team, busy, killed, shown },
    outcome: report.catch((error) => error),
    print: (scenario, text) => tell(scenario, { type: 'progress', progress: { output: [{ text }] } }),
    end: (id) => tell(id, { type: 'result', result: { run: { id, events, fault: null }, checks: [] } }),
    fail: (scenario) => tell(scenario, { type: 'error', message: `${scenario} broke` }),
  };
}

test('scenarios overlap, but their output and their runs come in order', async () => {
  const { busy, shown, print, end, outcome } = puppets();
  await print('b', 'early');
  await end('b');
  await print('a', 'first');
  expect([[...busy.keys()], shown]).toEqual([['a', 'b', 'c'], ['a: first']]);
  await end('c');
  await end('a');
  expect(shown).toEqual(['a: first', 'b: early']);
  expect((await outcome).runs.map(({ id }) => id)).toEqual(['a', 'b', 'c']);
});

test('one worker goes in order, and the other takes the heaviest that is left', async () => {
  const { busy, end, outcome } = puppets(2, { a: 1, b: 2, c: 3, d: 9, e: 5 });
  for (const id of 'daebc') await end(id);
  expect([...busy.keys()].join('')).toBe('adebc');
  expect((await outcome).runs.map(({ id }) => id).join('')).toBe('abcde');
});

test("the heaviest scenario's failure lets those before it run", async () => {
  const { busy, fail, end, outcome } = puppets(2, { a: 1, b: 2, c: 3 });
  await fail('c');
  await end('a');
  await end('b');
  expect([...busy.keys()].join('')).toBe('acb');
  expect(await outcome).toMatchObject({ reason: 'failed', message: 'c broke' });
});

test('one core has one worker', () => {
  const { busy, team } = puppets(1);
  expect([...busy.keys()]).toEqual(['a']);
  team.stop();
});

test("a worker's failure waits for its scenario's turn, and then stops the other", async () => {
  const { fail, end, outcome, killed } = puppets();
  await fail('b');
  expect(killed).toEqual(['b']);
  await end('a');
  expect(await outcome).toMatchObject({ reason: 'failed', message: 'b broke' });
  expect(killed).toEqual(['b', 'c']);
});

test('Stop, or another job, ends both workers and starts nothing more', async () => {
  for (const interrupt of [(team) => team.stop(), (team) => team.run({ scenario: 'other' }).catch(() => {})]) {
    const { team, busy, killed, outcome } = puppets();
    interrupt(team);
    expect(await outcome).toMatchObject({ reason: 'stopped' });
    expect([killed, busy.has('c')]).toEqual([['a', 'b'], false]);
    team.stop();
  }
});
