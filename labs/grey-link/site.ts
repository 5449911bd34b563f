/** Four racks under four spines. One of the sixteen links between them is grey, and several others look worse. */
import type { Random } from '../../engine/core/random.ts';
import type { Simulation } from '../../engine/core/simulation.ts';
import { GBPS, LAST_TIME_PS, MS, SECOND } from '../../engine/core/time.ts';
import { LINK_CHANGED } from '../../engine/fabric/events.ts';
import { flapLink } from '../../engine/fabric/faults.ts';
import type { Port } from '../../engine/fabric/port.ts';
import { computeRoutes } from '../../engine/fabric/routing.ts';
import { Switch } from '../../engine/fabric/switch.ts';
import type { Cluster } from '../../engine/scenario/cluster.ts';
import { adjusted } from '../../engine/scenario/presets.ts';
import { SMALL_BUFFER_PFC } from '../../grader/incident/fabric/hardware.ts';
import { addPast } from '../../grader/incident/fabric/past.ts';
import { placeOf } from '../../grader/incident/fabric/places.ts';
import { fabricSettings, SETTING } from '../../grader/incident/fabric/settings.ts';
import type { Site } from '../../grader/incident/incident.ts';
import { causeFor } from '../../grader/incident/rotation.ts';
import { losslessFabric } from '../../shell/lossless-fabric.ts';
import type { SwitchMachine } from '../../shell/sonic/switch-machine.ts';
import { CAUSES, type Cause } from './suspects.ts';
import { RACKS, TRAIN } from './train.ts';

export interface GreyFabric extends Site {
  switches: SwitchMachine[];
  /** Where only one direction is bad, this end sends into it. */
  grey: Port;
}

const HARDWARE = adjusted(SMALL_BUFFER_PFC, { link: { fec: 'rs544' } });
const SPINES = 4;
const BOTH_WAYS: Cause[] = ['flapping', 'low-rate'];

/** Routes ride out a flap. But a `config interface` command may compute them during one, and must not lose the link. */
function keepInRoutes(port: Port, { network, hosts }: Cluster): void {
  const isRouted = (): boolean =>
    hosts.some(({ nic }) => (port.node as Switch).forwarding.portsTo(nic.id).includes(port.index));
  port.sim.trace.on(LINK_CHANGED, () => {
    if (port.isUp && port.far.isUp && !isRouted()) computeRoutes(network);
  });
}

/** Each plants its fault. Those that lose packets lose about one large frame in ten. */
const FAULTS: Record<Cause, (port: Port, random: Random, cluster: Cluster) => void> = {
  'bit-errors'(port, random): void {
    port.bitErrorRate = random.between(158, 163) / 100_000;
  },
  flapping(port, _random, cluster): void {
    flapLink(port, { upPs: 60 * MS, downPs: 60 * MS, untilPs: LAST_TIME_PS - SECOND });
    keepInRoutes(port, cluster);
  },
  'low-rate'(port): void {
    port.setRate(25 * GBPS);
  },
  'silent-loss'(port, random): void {
    port.impair({ lossPerMillion: random.between(90_000, 120_000) });
  },
  'silent-damage'(port, random): void {
    const percent = random.between(9, 12);
    // It loses nothing: the packet goes on, and only the ICRC can tell.
    port.loses = (packet): boolean => {
      if (random.chance(percent, 100)) packet.corrupt = true;
      return false;
    };
  },
};

/** Every link corrects some errors. These correct thousands of times more, and are still far from the cliff. */
function addNoise({ network }: Cluster, noisy: Port[], random: Random): void {
  for (const port of network.nodes.flatMap(({ ports }) => ports)) port.bitErrorRate = random.between(1, 90) / 1e10;
  for (const port of noisy) port.bitErrorRate = random.between(4, 12) / 1e6;
}

/** Faults that were mended. Only a decoder can write its own counters, so their bit errors are simulated. */
function addScars({ sim, hosts }: Cluster, dirty: Port[], flapped: Port[], random: Random): void {
  for (const port of dirty) {
    const { bitErrorRate } = port;
    port.bitErrorRate = random.between(100, 130) / 100_000;
    sim.at(sim.nowPs + random.between(5, 20) * SECOND, () => {
      port.bitErrorRate = bitErrorRate;
    });
  }
  sim.run();
  for (const port of dirty) {
    const damaged = Math.floor(port.far.fecCounters.uncorrectableCodewords / 2);
    port.far.counters.crcErrors = damaged;
    port.countSent(0, damaged);
  }
  for (const port of flapped) port.counters.linkDowns = port.far.counters.linkDowns = random.between(40, 900);
  for (const { device } of hosts) {
    for (const name of ['out_of_sequence', 'packet_seq_err', 'local_ack_timeout_err'] as const) {
      device.counters[name] = random.between(100, 9000);
    }
    if (random.chance(1, 3)) device.counters.rx_icrc_encapsulated = random.between(1, 400);
  }
}

export function buildSite(sim: Simulation): GreyFabric {
  const random = sim.random('site');
  const fabric = losslessFabric(sim, { racks: RACKS, spines: SPINES, hardware: HARDWARE });
  const { cluster, switches } = fabric;
  const leaves = switches.slice(0, RACKS.length);
  const uplinks = leaves.flatMap(({ node }) => node.ports.filter(({ peer }) => peer instanceof Switch));
  const ends = random.shuffled(uplinks).map((port) => random.pick([port, port.far]));
  const grey = ends.pop() as Port;
  addPast(fabric, sim.random('past'));
  addNoise(cluster, ends.splice(0, 3), random);
  addScars(cluster, ends.splice(0, 2), ends.splice(0, 2), random);
  const cause = causeFor(CAUSES, sim.seed);
  FAULTS[cause](grey, sim.random('fault'), cluster);
  if (cause === 'flapping') grey.counters.linkDowns = grey.far.counters.linkDowns = random.between(40, 400);
  const [place, otherPlace] = [placeOf(grey), placeOf(grey.far)];
  return {
    ...fabric,
    grey,
    commands: [TRAIN],
    settings: fabricSettings(fabric),
    repairable: [place, otherPlace].map(SETTING.state),
    places: fabric.cluster.switches.flatMap(({ ports }) =>
      ports.filter(({ peer }) => peer instanceof Switch).map(placeOf),
    ),
    fault: { cause, place, ...(BOTH_WAYS.includes(cause) && { otherPlace }) },
  };
}
