import { describe, expect, test } from 'vitest';
import { GBPS, US } from '../../engine/core/time.ts';
import { adjusted } from '../../engine/scenario/presets.ts';
import { ScenarioRun } from '../../engine/scenario/run-scenario.ts';
import { flowAcross, SHALLOW_100G, twoRacks } from '../../engine/scenario/two-racks.ts';

const PLACING = { outOfOrder: { patiencePs: 50 * US } };
const SEEDS = [1, 2, 3, 4, 5, 6];

function racks({ balancing, nic = {}, senders = 4, queuePairs = 1, linkOf, flows, seed = 1 }) {
  const spec = { hosts: 4, spines: 4, linkOf };
  const hardware = adjusted(SHALLOW_100G, { switch: { balancing }, nic });
  const usual = Array.from({ length: senders }, (_, host) => ({ ...flowAcross(spec, host, 1 << 20), queuePairs }));
  const run = new ScenarioRun({ ...twoRacks(hardware, spec), flows: flows?.(spec) ?? usual }, seed);
  const uplinks = (leaf) => run.cluster.switches[leaf].ports.slice(4);
  const packetsUp = (leaf = 0) => uplinks(leaf).map(({ priorities }) => priorities[3].sentPackets);
  return { run, uplinks, packetsUp };
}

function outcome(options) {
  const { run, packetsUp } = racks(options);
  return { ...run.finish(), packets: packetsUp(), answers: packetsUp(1) };
}

// https://github.com/uccl-project/uccl/issues/153
describe('on a fabric with full bisection', () => {
  const alonePs = outcome({ senders: 1 }).endedPs;
  const slowdowns = (options) => SEEDS.map((seed) => outcome({ ...options, seed }).endedPs / alonePs);
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

  test('flows still collide under ECMP, on most hash seeds', () => {
    expect(slowdowns({}).filter((ratio) => ratio > 1.8).length).toBeGreaterThanOrEqual(4);
  });

  test('16 QPs for each flow take away most of the loss', () => {
    expect(mean(slowdowns({ queuePairs: 16 })) - 1).toBeLessThan((mean(slowdowns({})) - 1) / 2);
  });

  test.each([
    ['spray', 1.2],
    ['adaptive', 1.03],
  ])('%s, with placement out of order, is within %d of the ideal on every seed', (kind, limit) => {
    expect(Math.max(...slowdowns({ balancing: { kind }, nic: PLACING }))).toBeLessThan(limit);
  });
});

test('spraying makes go-back-N repeat most of its packets, and a NIC that places them repeat none', () => {
  const total = (nic) => outcome({ balancing: { kind: 'spray' }, nic }).packets.reduce((sum, count) => sum + count);
  expect(total(PLACING)).toBe(4 * 256);
  expect(total({})).toBeGreaterThan(2 * 4 * 256);
});

test('a sprayed flow uses every uplink, and its ACKs use one', () => {
  const { packets, answers } = outcome({ balancing: { kind: 'spray' }, nic: PLACING, senders: 1 });
  expect(Math.min(...packets)).toBeGreaterThan(40);
  expect(answers.filter((count) => count > 0)).toHaveLength(1);
});

test('a flow moves only between flowlets', () => {
  const flows = (spec) =>
    Array.from({ length: 12 }, (_, at) => ({
      ...flowAcross(spec, 0, 40_960),
      startPs: at * 30 * US,
      connection: 'one',
    }));
  const used = (gapPs) =>
    outcome({ balancing: { kind: 'flowlet', gapPs }, flows }).packets.filter((count) => count > 0);
  expect(used(40 * US)).toEqual([120]);
  expect(used(20 * US).length).toBeGreaterThan(1);
  expect(used(20 * US).filter((count) => count % 10 !== 0)).toEqual([]);
});

test('adaptive routing gives a slow uplink about its share, and a dead one nothing', () => {
  const { run, uplinks, packetsUp } = racks({ balancing: { kind: 'adaptive' }, nic: PLACING });
  uplinks(0)[1].setRate(25 * GBPS);
  uplinks(0)[2].fail();
  // The far leaf would hash some ACKs to the dead link's spine.
  for (const { nic } of run.cluster.hosts.slice(0, 4)) run.cluster.switches[1].forwarding.setRoute(nic.id, [4]);
  expect(run.finish().endedPs).not.toBeNull();
  const [full, slow, dead] = packetsUp();
  expect(dead).toBe(0);
  expect(slow / full).toBeGreaterThan(0.25);
  expect(slow / full).toBeLessThan(0.4);
});

test.each([
  [{ balancing: { kind: 'random' } }, 'balancing.kind is "random", but must be ecmp, flowlet, spray or adaptive.'],
  [{ balancing: { kind: 'flowlet' } }, 'balancing.gapPs is undefined'],
  [{ nic: { outOfOrder: { patiencePs: -1 } } }, 'outOfOrder.patiencePs is -1'],
])('%j is refused', (options, message) => {
  expect(() => outcome(options)).toThrow(message);
});
