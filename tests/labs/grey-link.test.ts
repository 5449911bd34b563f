import { expect, test } from 'vitest';
import { Simulation } from '../../engine/core/simulation.ts';
import { isSame } from '../../grader/incident/diagnose.ts';
import { placeOf } from '../../grader/incident/fabric/places.ts';
import { buildSite } from '../../labs/grey-link/site.ts';
import { Session } from '../../shell/session.ts';
import { runIn } from '../shell/sh.ts';

function open(variant: number) {
  const site = buildSite(new Simulation(variant));
  const session = new Session(site);
  const ports = site.cluster.network.nodes.flatMap((node) => node.ports);
  return { site, ports, run: (script: string) => runIn(session, script) };
}

const READINGS = {
  uncorrectable: (port) => port.fecCounters.uncorrectableCodewords,
  flaps: (port) => port.counters.linkDowns,
  unaccounted: ({ counters, far }) => counters.sentPackets - far.counters.receivedPackets,
  icrc: ({ node }) => node.counters?.rx_icrc_encapsulated ?? 0,
};

test.each([
  [1, 'bit-errors'],
  [2, 'flapping'],
  [3, 'silent-damage'],
  [4, 'silent-loss'],
  [5, 'low-rate'],
])('variant %i is %s, and only the counters that should move do', (variant, cause) => {
  const { site, ports, run } = open(variant);
  const [near, far] = [placeOf(site.grey), placeOf(site.grey.far)];
  const before = Object.values(READINGS).map((read) => ports.map(read));
  const { out } = run('for N in 1 2 3 4 5; do train run; done; sleep 0.01');
  const [uncorrectable, flaps, unaccounted, icrc] = Object.values(READINGS).map((read, row) =>
    ports.filter((port, index) => read(port) !== before[row][index]).map(placeOf),
  );
  expect(site.fault.cause).toBe(cause);
  expect(Math.max(...out.match(/[\d.]+(?= times)/g).map(Number))).toBeGreaterThan(4);
  expect(uncorrectable).toEqual(cause === 'bit-errors' ? [far] : []);
  expect(flaps.sort()).toEqual(cause === 'flapping' ? [near, far].sort() : []);
  if (cause !== 'flapping') expect(unaccounted).toEqual(['bit-errors', 'silent-loss'].includes(cause) ? [near] : []);
  expect(icrc.length > 0).toBe(cause === 'silent-damage');
  // Each kind of counter also has old counts, somewhere.
  for (const counts of before) expect(Math.max(...counts)).toBeGreaterThan(0);
  expect(isSame({ cause, place: far }, site.fault)).toBe(['flapping', 'low-rate'].includes(cause));
});

test('a healthy link never reaches the 7 wrong symbols at which the chapter suspects it', () => {
  const { ports, run } = open(3);
  const tails = () => ports.map(({ fecCounters }) => fecCounters.histogram.slice(7));
  const before = tails();
  run('sleep 500');
  expect(tails()).toEqual(before);
  expect(Math.max(...ports.map(({ fecCounters }) => fecCounters.correctedCodewords))).toBeGreaterThan(1e8);
});

test('computing the routes during a flap does not drain the link', () => {
  const { site, run } = open(2);
  const { grey } = site;
  const isRouted = () =>
    grey.node.network.nodes.some(({ id }) => grey.node.forwarding.portsTo(id).includes(grey.index));
  while (grey.isUp) run('sleep 0.001');
  run('ssh leaf0 config interface startup Ethernet0');
  expect(isRouted()).toBe(false);
  run('sleep 0.2');
  expect(isRouted()).toBe(true);
});

test('a flow label fixes the source port, and so the fate of a probe', () => {
  const { run } = open(3);
  const probe = (label: number) => `ssh gpu4 ib_write_bw --tclass 106 -n 10 --report_gbits --flow_label ${label} gpu0`;
  const isFast = (label: number) => / 98\.0\d\s+[\d.]+\s*\n/.test(run(probe(label)).out);
  expect([1, 3, 1, 3, 1, 3].map(isFast)).toEqual([false, true, false, true, false, true]);
  expect(run(`tcpdump -c 1 udp port 4791 & ${probe(3)} > /dev/null; wait`).out).toContain('.49155 >');
  expect(run(probe(2 ** 20)).err).toContain('--flow_label');
});

test.each([
  [3, 'packet_seq_err', 'out_of_sequence'],
  [4, 'out_of_sequence', 'packet_seq_err'],
])('in variant %i, only the bad link’s rack counts %s, and only the others %s', (variant, own, others) => {
  const { site, run } = open(variant);
  const { hosts } = site.cluster;
  const before = hosts.map(({ device }) => ({ ...device.counters }));
  run('for N in 1 2 3 4 5; do train run; done');
  const racksCounting = (name: string) =>
    new Set(
      hosts.filter(({ device }, at) => device.counters[name] > before[at][name]).map(({ nic }) => nic.port.peer.name),
    );
  const leaf = (variant === 3 ? site.grey.node : site.grey.peer).name;
  expect([...racksCounting(own)]).toEqual([leaf]);
  expect(racksCounting(others).has(leaf)).toBe(false);
  expect(racksCounting(others).size).toBeGreaterThan(1);
});
