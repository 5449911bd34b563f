import { expect, test } from 'vitest';
import { Simulation } from '../../engine/core/simulation.ts';
import { NS } from '../../engine/core/time.ts';
import { Network } from '../../engine/fabric/network.ts';
import { computeRoutes } from '../../engine/fabric/routing.ts';
import { Switch } from '../../engine/fabric/switch.ts';
import { ROCE_100G } from '../../engine/scenario/presets.ts';
import { fatTree } from '../../engine/scenario/topologies.ts';
import { ZERO_GID } from '../../engine/wire/address.ts';
import { PLAIN_ENVELOPE } from '../../engine/wire/framing.ts';
import { NOWHERE } from '../../engine/wire/packet.ts';
import { dropsOf, LINK, Probe, probes } from './probe.ts';

test('a frame is stored whole and then forwarded, and frames follow each other at line rate', () => {
  const { sim, a, b } = probes();
  a.send(b, 3);
  sim.run();
  const firstPs = (80 + 10 + 100 + 80 + 10) * NS;
  expect(b.arrivals.map(({ timePs }) => timePs)).toEqual([firstPs, firstPs + 80 * NS, firstPs + 160 * NS]);
  expect(a.port.counters).toMatchObject({ sentPackets: 3, sentBytes: 2940, receivedPackets: 0 });
  expect(a.port.far.counters).toMatchObject({ sentPackets: 0, receivedPackets: 3, receivedBytes: 2940 });
});

test('two senders overflow one queue, and every frame is delivered or counted as a discard', () => {
  const { sim, network, a, b, c, drops } = probes({ queueBytes: 9800 });
  a.send(c, 100);
  b.send(c, 100);
  sim.run();
  // One frame leaves for each pair that arrives, and the queue holds ten at the end.
  expect(c.arrivals.length).toBeGreaterThanOrEqual(109);
  expect(c.arrivals.length).toBeLessThanOrEqual(110);
  expect(c.port.far.counters.discards).toBe(200 - c.arrivals.length);
  expect(new Set(drops)).toEqual(new Set(['switch: the queue of port 2 is full']));
  expect(network.pool.inUse).toBe(0);
});

test('a packet to nowhere is dropped for the reason that it carries', () => {
  const { sim, a, drops } = probes();
  a.send({ id: NOWHERE }, 1, { why: 'nobody has that address' });
  sim.run();
  expect(drops).toEqual(['switch: nobody has that address']);
});

test('the receiving end counts a frame above its MTU, and a tag does not count', () => {
  const { sim, a, b, drops } = probes();
  const addresses = { carrier: null, source: ZERO_GID, destination: ZERO_GID };
  a.port.mtuBytes = 9000;
  a.send(b, 1, { frameBytes: 1518 });
  a.send(b, 1, { frameBytes: 1519 });
  a.send(b, 1, { frameBytes: 1522, envelope: { ...PLAIN_ENVELOPE, ...addresses, vlan: { id: 5, priority: 0 } } });
  sim.run();
  expect(b.numbers).toEqual([0, 2]);
  expect(drops).toEqual(['switch: its 1519-byte frame is too long for a link with an MTU of 1500']);
  expect(a.port.far.counters.oversize).toBe(1);
});

test('a switch port with a small MTU discards what the host beyond it would have taken', () => {
  const { sim, a, b, drops } = probes();
  for (const port of [a.port, a.port.far, b.port]) port.mtuBytes = 9000;
  a.send(b, 1, { frameBytes: 4000 });
  sim.run();
  expect(drops).toEqual(['switch: its 4000-byte frame is too long for a link with an MTU of 1500']);
  expect([b.port.far.counters.discards, b.port.counters.oversize]).toEqual([1, 0]);
});

function diamond() {
  const sim = new Simulation(1);
  const network = new Network(sim);
  const add = (name: string) => new Switch(network, name, { latencyPs: 0, queueBytes: 1e9 });
  const [left, right, a, b] = [add('left'), add('right'), new Probe(network, 'a'), new Probe(network, 'b')];
  const uplinks = ['s0', 's1', 's2', 's3'].map(add).map((spine) => {
    network.connect(spine, right, LINK);
    return network.connect(left, spine, LINK);
  });
  network.connect(a, left, LINK);
  network.connect(b, right, LINK);
  computeRoutes(network);
  return { sim, network, a, b, uplinks, loads: () => uplinks.map((port) => port.counters.sentPackets) };
}

test('ECMP keeps one flow on one path, and spreads many flows evenly', () => {
  const { sim, a, b, loads } = diamond();
  a.send(b, 100);
  sim.run();
  expect(loads().sort()).toEqual([0, 0, 0, 100]);
  const many = diamond();
  for (let srcPort = 0; srcPort < 4000; srcPort++) many.a.send(many.b, 1, { srcPort });
  many.sim.run();
  for (const load of many.loads()) expect(Math.abs(load - 1000)).toBeLessThan(110);
});

test('a failed link swallows its share until routes are computed again', () => {
  const { sim, network, a, b, uplinks } = diamond();
  const drops = dropsOf(sim);
  const burst = () => {
    for (let srcPort = 0; srcPort < 100; srcPort++) a.send(b, 1, { srcPort });
    sim.run();
  };
  uplinks[2]?.fail();
  burst();
  expect(new Set(drops)).toEqual(new Set(['left: its link to s2 is down']));
  const before = b.arrivals.length;
  computeRoutes(network);
  burst();
  expect(b.arrivals.length - before).toBe(100);
});

test('a fat tree has every shortest path, and no other', () => {
  const cluster = fatTree(new Simulation(1), ROCE_100G, 4);
  const paths = (node: unknown, to: number): number =>
    node instanceof Switch
      ? node.forwarding.portsTo(to).reduce((sum, out) => sum + paths(node.ports[out]?.peer, to), 0)
      : 1;
  const leaf = cluster.host('h0').nic.port.peer;
  expect(['h1', 'h2', 'h15'].map((name) => paths(leaf, cluster.host(name).nic.id))).toEqual([1, 2, 4]);
});
