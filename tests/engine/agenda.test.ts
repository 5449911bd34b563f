import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Simulation } from '../../engine/core/simulation.ts';
import { LAST_TIME_PS, SECOND, US } from '../../engine/core/time.ts';

// More delays than there are pipes, with sums that tie, and some either side of a pipe's longest and of an epoch.
const delay = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(0, 1000, 2000, 3000, 5000, 8000) },
  { weight: 2, arbitrary: fc.constantFrom(2 ** 27, 2 ** 28, 2 ** 28 + 1, 2 ** 29, 2 ** 33) },
  { weight: 1, arbitrary: fc.nat(20 * US) },
);
const steps = fc.array(fc.record({ kind: fc.constantFrom('pipe', 'pipe', 'call', 'take', 'take', 'wait'), delay }), {
  maxLength: 400,
  size: 'max',
});

test('events in pipes and calls happen in the order of one sorted list, with ties in insertion order', () => {
  const property = fc.property(fc.constantFrom(0, 8000 * SECOND), steps, (startPs, script) => {
    const sim = new Simulation(1);
    const pending = [];
    const fired = [];
    const expected = [];
    const note = (number) => fired.push([number, sim.nowPs]);
    const target = sim.register({ fire: note });
    const take = (untilPs, most) => {
      sim.run({ untilPs, maxEvents: sim.eventCount + most });
      for (let left = most; left > 0 && pending[0]?.[1] <= untilPs; left--) expected.push(pending.shift());
    };
    sim.at(startPs, () => {});
    sim.run();
    for (const [number, { kind, delay }] of script.entries()) {
      const timePs = sim.nowPs + delay;
      if (kind === 'take') take(LAST_TIME_PS, 1);
      else if (kind === 'wait') take(timePs, 3);
      else pending.splice(pending.findLastIndex(([, duePs]) => duePs <= timePs) + 1, 0, [number, timePs]);
      if (kind === 'pipe') sim.fireIn(delay, target, number);
      if (kind === 'call') sim.at(timePs, () => note(number));
    }
    take(LAST_TIME_PS, script.length);
    expect(fired).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a pipe that grows while it is in use, and is read ahead, loses no event and keeps their order', () => {
  const sim = new Simulation(1);
  const fired = [];
  let next = 1;
  const target = sim.register({
    fire: (number) => {
      fired.push(number);
      for (let more = 0; more < 2 && next < 5000; more++) sim.fireIn(100 * US, target, next++);
    },
  });
  sim.prefetchFrom({ words: new Int32Array(16) });
  sim.fireIn(100 * US, target, 0);
  expect(sim.run()).toBe('idle');
  expect(fired).toEqual([...Array(5000).keys()]);
});
