/** Folded packets, and packets that skip an empty queue, must do just what packets that are followed in the trace do. */
import { expect, test, vi } from 'vitest';
import { US } from '../../engine/core/time.ts';
import { ScenarioRun } from '../../engine/scenario/run-scenario.ts';
import { readScenario } from '../../formats/read-scenario.ts';
import { outcomeOf, randomScenario } from './random-scenario.ts';

const SEEDS = Array.from({ length: 60 }, (_, index) => index + 1);

function runOf(seed) {
  return new ScenarioRun(readScenario(randomScenario(seed), 'random').scenario, seed);
}

function followed(seed) {
  const run = runOf(seed);
  run.sim.trace.listen(() => {});
  run.finish();
  return outcomeOf(run);
}

test.each(SEEDS)(
  'scenario %i ends alike with its packets followed, not followed, and followed now and then',
  (seed) => {
    const [plain, fitful] = [runOf(seed), runOf(seed)];
    plain.finish();
    for (let untilPs = 3 * US; untilPs < 200 * US; untilPs += 7 * US) {
      fitful.sim.at(untilPs, () => {
        const stop = fitful.sim.trace.watch(() => {});
        fitful.sim.at(untilPs + 2 * US, stop);
      });
    }
    fitful.finish();
    const expected = followed(seed);
    expect(outcomeOf(plain)).toEqual(expected);
    expect({ ...outcomeOf(fitful), clock: expected.clock }).toEqual(expected);
  },
);

test('those scenarios take the shortcuts only when they are not followed', () => {
  const counts = (listens) => {
    const total = { folded: 0, queued: 0, hops: 0 };
    for (const seed of SEEDS.slice(0, 10)) {
      const run = runOf(seed);
      const { network, switches } = run.cluster;
      const folded = vi.spyOn(network.pool, 'takeFolded');
      const queued = switches.flatMap(({ switchPorts }) => switchPorts.map((port) => vi.spyOn(port, 'enqueue')));
      if (listens) run.sim.trace.listen(() => {});
      total.hops += run.finish().hops;
      total.folded += folded.mock.calls.length;
      for (const { mock } of queued) total.queued += mock.calls.length;
    }
    return total;
  };
  const [plain, traced] = [counts(false), counts(true)];
  expect(traced.folded).toBe(0);
  expect(plain.folded).toBeGreaterThan(1000);
  expect(traced.queued - plain.queued).toBeGreaterThan(1000);
});
