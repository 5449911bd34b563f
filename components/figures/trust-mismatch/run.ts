import { Simulation } from '../../../engine/core/simulation.ts';
import { US } from '../../../engine/core/time.ts';
import type { TrustSpec } from '../../../engine/fabric/priorities.ts';
import type { PriorityCounter } from '../../../engine/fabric/priority-counters.ts';
import { readyAtPs } from '../../../engine/scenario/connect.ts';
import { Flow } from '../../../engine/scenario/flows.ts';
import {
  LOSSLESS_BUFFER,
  LOSSLESS_QOS,
  PFC_100G,
  ROCE_PRIORITY,
  VIA_LOSSLESS,
} from '../../../engine/scenario/lossless.ts';
import { adjusted } from '../../../engine/scenario/presets.ts';
import { star } from '../../../engine/scenario/topologies.ts';

export type Params = { nic: string; hub: string };

export interface Result {
  losslessPriority: number;
  /** Where each end counted the data. */
  nicPriority: number;
  hubPriority: number;
  /** Those that reached the senders. */
  pauses: number;
  ingressDrops: number;
  egressDrops: number;
}

export function run({ nic, hub }: Params, seed: number): Result {
  const sim = new Simulation(seed);
  const trusting = (trust: string): typeof LOSSLESS_QOS => ({ ...LOSSLESS_QOS, trust: trust as TrustSpec['trust'] });
  const hardware = adjusted(PFC_100G, {
    nic: { qos: trusting(nic) },
    switch: { qos: trusting(hub), buffer: { ...LOSSLESS_BUFFER, sharedBytes: 1_000_000 } },
  });
  const cluster = star(sim, hardware, ['receiver', 'sender1', 'sender2']);
  const senders = cluster.hosts.slice(1);
  const flows = senders.map((host) => new Flow(host, cluster.host('receiver'), 2_000_000, { via: VIA_LOSSLESS }));
  const startPs = readyAtPs(cluster.hosts);
  for (const flow of flows) flow.start(startPs);
  sim.run({ untilPs: startPs + 100 * US });

  const { port } = cluster.host('sender1').nic;
  const everyCounter = cluster.network.nodes.flatMap(({ ports }) => ports).flatMap(({ priorities }) => priorities);
  const total = (name: PriorityCounter): number => everyCounter.reduce((sum, each) => sum + each[name], 0);
  return {
    losslessPriority: ROCE_PRIORITY,
    nicPriority: port.priorities.findIndex(({ sentPackets }) => sentPackets > 0),
    hubPriority: port.far.priorities.findIndex(({ receivedPackets }) => receivedPackets > 0),
    pauses: total('pausesReceived'),
    ingressDrops: total('ingressDiscards'),
    egressDrops: total('egressDiscards'),
  };
}
