import { expect, test } from 'vitest';
import { Simulation } from '../../engine/core/simulation.ts';
import { US } from '../../engine/core/time.ts';
import { Account } from '../../engine/fabric/account.ts';
import { SharedBuffer } from '../../engine/fabric/buffer.ts';
import { Red } from '../../engine/fabric/ecn.ts';
import { ECN_MARKED } from '../../engine/fabric/events.ts';
import { Classifier } from '../../engine/fabric/priorities.ts';
import { Scheduler } from '../../engine/fabric/scheduler.ts';
import { VIA_LOSSLESS } from '../../engine/scenario/lossless.ts';
import { adjusted, ROCE_100G } from '../../engine/scenario/presets.ts';
import { ROCE_V1, ROCE_V2_IPV4 } from '../../engine/wire/framing.ts';
import { eventsOf, incast, rack, SMALL, smallBuffer } from './rig.ts';

test('a priority comes from the field that is trusted', () => {
  const tagged = { carrier: ROCE_V2_IPV4, trafficClass: 106, vlan: { id: 1, priority: 5 } };
  const frames = [tagged, { ...tagged, vlan: null }, { ...tagged, carrier: ROCE_V1 }];
  const priorities = (spec) => frames.map((envelope) => new Classifier(spec).priorityOf(envelope));
  expect(priorities(undefined)).toEqual([0, 0, 0]);
  expect(priorities({ trust: 'dscp' })).toEqual([3, 3, 5]);
  expect(priorities({ trust: 'dscp', dscpToPriority: { 26: 4 } })).toEqual([4, 4, 5]);
  expect(priorities({ trust: 'pcp' })).toEqual([5, 0, 5]);
});

test('weights share bytes, whatever the sizes of the packets, and time alone on the link is not held against anyone', () => {
  const scheduler = new Scheduler({ weights: { 1: 30, 2: 10 } });
  const sent = [0, 0, 0];
  const serve = (mask, count) => {
    for (let packet = 0; packet < count; packet++) {
      const priority = scheduler.choose(mask);
      const bytes = priority === 1 ? 100 : 9000;
      scheduler.charge(bytes);
      sent[priority] += bytes;
    }
  };
  serve(0b100, 1000);
  sent.fill(0);
  serve(0b110, 50_000);
  expect(sent[1] / sent[2]).toBeCloseTo(3, 1);
});

test.each([
  ['switch', 2],
  ['NIC', 1],
])('a %s serves a strict priority first, and others by weight', (_, secondSender) => {
  const shareOf = (schedule) => {
    const qos = { trust: 'dscp', ...schedule };
    const hardware = adjusted(ROCE_100G, { switch: { qos, queueBytes: 1e8 }, nic: { qos } });
    const { sim, hosts, flow, start } = rack(3, hardware);
    flow(1, 0, 2e6, { traffic_class: 1 << 5 });
    flow(secondSender, 0, 2e6, { traffic_class: 2 << 5 });
    sim.run({ untilPs: start() + 100 * US });
    const [, low, high] = hosts[0].nic.port.priorities;
    return low.receivedBytes / (low.receivedBytes + high.receivedBytes);
  };
  expect(shareOf({})).toBeCloseTo(0.5, 1);
  expect(shareOf({ weights: { 1: 80, 2: 20 } })).toBeCloseTo(0.8, 1);
  expect(shareOf({ strict: [1] })).toBeGreaterThan(0.99);
});

test.each([
  [1, 1],
  [1, 4],
  [0.125, 2],
  [8, 3],
])('with alpha %d, each of %d full queues holds alpha / (1 + n alpha) of the pool', (alpha, count) => {
  const buffer = new SharedBuffer({ sharedBytes: 1_000_000, lossy: { alpha } });
  const accounts = Array.from({ length: count }, () => new Account(null));
  for (let round = 0; round < 10_000; round++) for (const each of accounts) buffer.admit(each, each.bytes, 100);
  for (const { bytes } of accounts) expect(bytes / 1e6).toBeCloseTo(alpha / (1 + count * alpha), 3);
});

test('an account keeps its reserve when the pool is made smaller than what it holds', () => {
  const spec = smallBuffer({ reservedBytes: 1500, threshold: { staticBytes: 9000 }, headroomBytes: 0 });
  const buffer = new SharedBuffer(spec);
  const [full, empty] = [new Account(spec.lossless), new Account(spec.lossless)];
  buffer.admit(full, 0, 5000);
  buffer.sharedBytes = 1000;
  expect([buffer.admit(empty, 0, 1000), buffer.admit(empty, 0, 1000), buffer.usedBytes]).toEqual([true, false, 3500]);
});

test('a lossless account fills its reserve, the pool and its headroom in turn, and empties its headroom first', () => {
  const spec = smallBuffer({ reservedBytes: 1500, threshold: { staticBytes: 2500 }, headroomBytes: 2000 });
  const buffer = new SharedBuffer(spec);
  const account = new Account(spec.lossless);
  const steps = Array.from({ length: 7 }, () => [
    buffer.admit(account, 0, 1000),
    buffer.usedBytes,
    account.headroomBytes,
  ]);
  expect(steps.map(String)).toEqual([
    'true,0,0',
    'true,500,0',
    'true,1500,0',
    'true,2500,0',
    'true,2500,1000',
    'true,2500,2000',
    'false,2500,2000',
  ]);
  for (let packet = 0; packet < 3; packet++) buffer.release(account, 1000);
  expect([buffer.usedBytes, account.headroomBytes]).toEqual([1500, 0]);
});

test('an admission rule that accepts everything cannot hold more than the buffer has', () => {
  const { sim, hub, network, startPs } = incast(3, 1e6);
  let mostBytes = 0;
  hub.buffer.pausePolicy = { shouldPause: () => false, shouldResume: () => true };
  hub.buffer.admission = {
    place(buffer) {
      mostBytes = Math.max(mostBytes, buffer.usedBytes);
      return 'pool';
    },
  };
  sim.run({ untilPs: startPs + 60 * US });
  expect(mostBytes).toBeGreaterThan(998_000);
  expect(mostBytes).toBeLessThanOrEqual(1_000_000);
  expect(network.drops).toBeGreaterThan(0);
});

test('RED never marks up to Kmin, rises in a line to Pmax, and always marks above Kmax', () => {
  const red = new Red({ minBytes: 1000, maxBytes: 5000, maxProbability: 0.4 }, new Simulation(1).random('red'));
  const share = (bytes) => Array.from({ length: 20_000 }).filter(() => red.marks(bytes)).length / 20_000;
  expect([share(1000), share(5001)]).toEqual([0, 1]);
  expect(Math.abs(share(2000) - 0.1)).toBeLessThan(0.01);
  expect(Math.abs(share(5000) - 0.4)).toBeLessThan(0.01);
});

function marks(ecn, via = VIA_LOSSLESS) {
  const step = { minBytes: 20_000, maxBytes: 20_000, maxProbability: 1, at: 'enqueue', ...ecn };
  const { sim, hub } = incast(2, 100_000, adjusted(SMALL, { switch: { ecn: step } }), via);
  const events = eventsOf(sim, ECN_MARKED);
  sim.run();
  expect(hub.ports[0].priorities[3].marked).toBe(events.length);
  return events;
}

test('marking at dequeue catches packets that were already queued when the queue passed the threshold', () => {
  const [early, late] = [marks({ at: 'dequeue' }), marks({ at: 'enqueue' })];
  expect(early.every(({ fields }) => fields.queueBytes > 20_000)).toBe(true);
  // Both begin at the same moment, but one mark leaves at once and the other is behind 20 KB.
  expect(Math.abs(early[0].timePs - late[0].timePs)).toBeLessThan(0.3 * US);
  const first = (events) => events.find(({ fields }) => fields.from === 'h1').fields.psn;
  expect(first(late) - first(early)).toBeGreaterThanOrEqual(8);
});

test('a packet that is not ECN-capable is never marked, nor is one of another priority', () => {
  expect(marks({}, { traffic_class: 105 }).length).toBeGreaterThan(0);
  expect(marks({}, { traffic_class: 104 })).toEqual([]);
  expect(marks({ priorities: [2] })).toEqual([]);
});

test.each([
  [{ qos: { trust: 'dscp', pfc: { priorities: [8] } } }, 'A priority in pfc.priorities is 8, but must be from 0 to 7.'],
  [{ qos: { trust: 'dscp', weights: { 3: 0 } } }, 'The weight of priority 3 is 0, but must be from 1 to 100.'],
  [{ buffer: undefined }, 'switch has PFC, so it needs buffer.lossless to say when to pause.'],
  [{ buffer: smallBuffer({ headroomBytes: -1 }) }, 'buffer.lossless.headroomBytes is -1, but must be at least 0.'],
  [{ ecn: { minBytes: 9, maxBytes: 5, maxProbability: 1 } }, 'ecn.maxBytes is 5, but must be at least 9.'],
])('a bad setting is named: %#', (change, message) => {
  expect(() => rack(2, adjusted(SMALL, { switch: change }))).toThrow(message);
});
