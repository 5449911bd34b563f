import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Fifo } from '../../engine/core/fifo.ts';
import { Signal, spawn, until } from '../../engine/core/process.ts';
import { Random } from '../../engine/core/random.ts';
import { Recording } from '../../engine/core/recording.ts';
import { Simulation } from '../../engine/core/simulation.ts';
import { LAST_TIME_PS, MS, SECOND, US } from '../../engine/core/time.ts';
import { Timer } from '../../engine/core/timer.ts';

const HORIZON_PS = 1024 * 16_384;

describe('the timing wheel', () => {
  // Ties, neighbours within one slot, either side of the horizon, and the far future.
  const delay = fc.oneof(
    fc.constantFrom(0, 1, 1023, 1024, 5 * US, HORIZON_PS, 2 * HORIZON_PS, 67 * MS),
    fc.nat(3000),
    fc.integer({ min: HORIZON_PS - 2048, max: HORIZON_PS + 2048 }),
    fc.nat(3 * HORIZON_PS),
    fc.nat(1000).map((count) => count * 1e9),
  );
  const steps = fc.array(fc.record({ adds: fc.boolean(), delay }), { maxLength: 300, size: 'max' });

  test('gives events in the order of a sorted list, with ties in insertion order', async () => {
    const property = fc.property(fc.constantFrom(0, 8000 * SECOND), steps, (startPs, script) => {
      const sim = new Simulation(1);
      const model = [];
      let fired = null;
      const add = (timePs) => {
        const event = { timePs };
        model.splice(model.findLastIndex((each) => each.timePs <= timePs) + 1, 0, event);
        sim.at(timePs, () => {
          fired = event;
        });
      };
      const take = (untilPs) => {
        fired = null;
        const due = model[0]?.timePs <= untilPs ? model.shift() : null;
        const end = sim.run({ untilPs, maxEvents: sim.eventCount + 1 });
        if (due) return fired === due && sim.nowPs === due.timePs;
        return fired === null && end === (model.length === 0 ? 'idle' : 'time');
      };
      add(startPs);
      take(startPs);
      for (const { adds, delay } of script) {
        if (adds) add(sim.nowPs + delay);
        else if (!take(sim.nowPs + delay)) return false;
      }
      return Array.from(model, () => LAST_TIME_PS).every(take);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('sorts a crowded tick, and keeps the order of its ties', () => {
    const sim = new Simulation(1);
    const random = sim.random('phases');
    const events = Array.from({ length: 500 }, (_, index) => ({ index, timePs: 4096 + 30 * random.between(0, 33) }));
    const order = [];
    for (const event of events) sim.at(event.timePs, () => order.push(event));
    sim.run();
    expect(order).toEqual(events.toSorted((a, b) => a.timePs - b.timePs));
  });

  test('keeps insertion order among thousands of events at one time beyond its horizon', () => {
    const sim = new Simulation(1);
    const order = [];
    for (let index = 0; index < 5000; index++) sim.at(index % 2 ? MS : 2 * MS, () => order.push(index));
    sim.run();
    expect(order).toEqual([...Array(5000).keys()].sort((a, b) => (b % 2) - (a % 2)));
  });
});

describe('a simulation', () => {
  test('runs an event at its limit, and not a tick before', () => {
    const sim = new Simulation(1);
    sim.at(1000, () => {});
    expect([sim.run({ untilPs: 999 }), sim.nowPs, sim.eventCount]).toEqual(['time', 999, 0]);
    expect([sim.run({ untilPs: 1000 }), sim.nowPs, sim.eventCount]).toEqual(['idle', 1000, 1]);
  });

  test('with an infinite limit stops when it is idle', () => {
    expect(new Simulation(1).run({ untilPs: Number.POSITIVE_INFINITY })).toBe('idle');
  });

  test('stops at its event budget or when halted, and can go on', () => {
    const sim = new Simulation(1);
    for (const timePs of [1, 2, 3]) sim.at(timePs, () => timePs === 2 && sim.halt());
    expect([sim.run({ maxEvents: 1 }), sim.run(), sim.run()]).toEqual(['events', 'halted', 'idle']);
  });

  test.each([-1, Number.NaN, 2 ** 53])('refuses an event at %d ps', (timePs) => {
    expect(() => new Simulation(1).at(timePs, () => {})).toThrow(/Cannot schedule/);
  });
});

describe('a timer set for 100 ps', () => {
  function firings(change = () => {}) {
    const sim = new Simulation(1);
    const times = [];
    const timer = new Timer(sim, () => times.push(sim.nowPs));
    timer.set(100);
    sim.at(50, () => change(timer));
    sim.run();
    return times;
  }

  test('fires once, at 100', () => expect(firings()).toEqual([100]));
  test('moved later fires only then', () => expect(firings((timer) => timer.set(101))).toEqual([101]));
  test('moved earlier fires only then', () => expect(firings((timer) => timer.set(99))).toEqual([99]));
  test('cancelled never fires', () => expect(firings((timer) => timer.cancel())).toEqual([]));
  test('moved past the end of the clock never fires', () => expect(firings((timer) => timer.set(2 ** 54))).toEqual([]));

  test('refuses a deadline that is not a number', () => {
    expect(() => firings((timer) => timer.set(Number.NaN))).toThrow(/Cannot schedule/);
  });

  test('moved earlier and back fires once', () => {
    expect(firings((timer) => [60, 100].map((timePs) => timer.set(timePs)))).toEqual([100]);
  });
});

describe('a process', () => {
  function wakeUps(wait, fireAtPs) {
    const sim = new Simulation(1);
    const signal = new Signal(sim);
    const times = [];
    sim.at(fireAtPs, () => signal.fire());
    spawn(
      sim,
      (function* () {
        yield until(sim, 10);
        yield wait(signal, sim);
        times.push(sim.nowPs);
      })(),
    );
    sim.run();
    return times;
  }

  test.each([
    [99, 99],
    [100, 100],
    [101, 100],
  ])('that waits until 100 for a signal fired at %d wakes once, at %d', (fireAtPs, wakesAtPs) => {
    expect(wakeUps((signal) => signal.wait(100), fireAtPs)).toEqual([wakesAtPs]);
  });

  test('misses a signal fired before it waits', () => expect(wakeUps((signal) => signal.wait(), 9)).toEqual([]));
  test('whose deadline has passed wakes at once', () => expect(wakeUps((signal) => signal.wait(5), 50)).toEqual([10]));
  test('that sleeps past the end of the clock never wakes', () =>
    expect(wakeUps((_, sim) => until(sim, 2 ** 54), 50)).toEqual([]));
});

describe('a random stream', () => {
  const draw = (random, count = 8) => Array.from({ length: count }, () => random.word());

  test('depends on its seed and its name, and on nothing else', () => {
    const busy = new Simulation(1);
    draw(busy.random('other'));
    const usual = draw(new Simulation(1).random('loss'));
    expect(draw(busy.random('loss'))).toEqual(usual);
    expect(draw(new Simulation(2).random('loss'))).not.toEqual(usual);
    expect(draw(busy.random('lost'))).not.toEqual(usual);
  });

  test('never changes, because saved seeds depend on it', () => {
    expect(draw(new Simulation(1).random('loss'), 3)).toMatchInlineSnapshot(`
      [
        2523189663,
        202911408,
        1035822225,
      ]
    `);
  });

  test('is even over a range that does not divide 2^32', () => {
    const random = new Random('even');
    const thirds = [0, 0, 0];
    for (let count = 0; count < 30_000; count++) thirds[Math.floor(random.between(0, 3 * 2 ** 30 - 1) / 2 ** 30)]++;
    // Four standard deviations. Without rejection the first third would get 15,000.
    for (const count of thirds) expect(Math.abs(count - 10_000)).toBeLessThan(330);
  });

  test('shuffles into every order', () => {
    const random = new Random('shuffle');
    expect(new Set(Array.from({ length: 100 }, () => random.shuffled([1, 2, 3]).join())).size).toBe(6);
  });

  test('refuses an empty range', () => expect(() => new Random('x').between(2, 1)).toThrow(RangeError));
});

describe('a trace', () => {
  const NOTE = { name: 'note', sentence: () => '' };

  test('holds back an event dated ahead of the clock, so that listeners see time order', () => {
    const sim = new Simulation(1);
    const { events } = new Recording(sim.trace, 10);
    sim.trace.emit(NOTE, 'cpu', 0, {}, 30);
    for (const timePs of [20, 40]) sim.at(timePs, () => sim.trace.emit(NOTE, 'nic', 0, {}));
    sim.run();
    expect(events.map(({ timePs }) => timePs)).toEqual([20, 30, 40]);
  });

  test('is recorded up to a bound, and the rest is counted', () => {
    const sim = new Simulation(1);
    const recording = new Recording(sim.trace, 2);
    for (let count = 0; count < 5; count++) sim.trace.emit(NOTE, 'here', 0, {});
    expect([recording.events.length, recording.omitted]).toEqual([2, 3]);
  });
});

test('a Fifo behaves as an array does, across wrapping and growth', async () => {
  const property = fc.property(
    fc.array(fc.option(fc.nat(), { freq: 3 }), { maxLength: 100, size: 'max' }),
    (script) => {
      const [fifo, model] = [new Fifo(), []];
      for (const item of script) {
        if (item === null) expect(fifo.shift()).toBe(model.shift());
        else for (const queue of [fifo, model]) queue.push(item);
      }
      expect(fifo.drain()).toEqual(model);
    },
  );
  await fc.assert(property, { seed: 1 });
});
