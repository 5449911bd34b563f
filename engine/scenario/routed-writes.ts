import type { Simulation } from '../core/simulation.ts';
import { US } from '../core/time.ts';
import { findDeadlock } from '../fabric/deadlock.ts';
import type { Cluster } from './cluster.ts';
import { Flow } from './flows.ts';
import type { Layout } from './layouts.ts';
import { LOSSLESS_BUFFER, PFC_100G, VIA_LOSSLESS } from './lossless.ts';
import { adjusted, type Hardware } from './presets.ts';
import { buildLayout } from './topologies.ts';

/** Switches that pause early, so that a deadlock takes microseconds to form. Connecting takes no time. */
export const SHALLOW_PFC_100G: Hardware = adjusted(PFC_100G, {
  switch: {
    buffer: {
      ...LOSSLESS_BUFFER,
      lossless: { ...LOSSLESS_BUFFER.lossless, reservedBytes: 0, threshold: { staticBytes: 20_000 } },
    },
  },
  verbs: { commandPs: 0, pinPagePs: 0 },
});

export interface FoundDeadlock {
  atPs: number;
  /** The switches, in order. */
  cycle: string[];
}

/** WRITEs along chosen routes, on a fabric that is watched for deadlock. */
export class RoutedWrites {
  readonly cluster: Cluster;
  readonly flows: Flow[] = [];
  /** The first that was found. */
  deadlock: FoundDeadlock | null = null;

  constructor(sim: Simulation, layout: Layout) {
    this.cluster = buildLayout(sim, SHALLOW_PFC_100G, layout);
    sim.every(US, (atPs) => {
      const queues = this.deadlock ? null : findDeadlock(this.cluster.network);
      if (queues) this.deadlock = { atPs, cycle: queues.map(({ port }) => port.node.name) };
    });
  }

  /** `route` names a host, switches and a host. Those switches then send everything for that host the same way. */
  write(route: readonly string[], bytes: number): void {
    const { cluster } = this;
    const [from, to] = [cluster.host(route[0] as string), cluster.host(route.at(-1) as string)];
    for (const each of cluster.switches.filter(({ name }) => route.includes(name))) {
      const next = route[route.indexOf(each.name) + 1];
      const port = each.ports.find(({ peer }) => peer.name === next);
      if (!port) throw new RangeError(`A route goes from ${each.name} to ${next}, which no link joins.`);
      each.forwarding.setRoute(to.nic.id, [port.index]);
    }
    const flow = new Flow(from, to, bytes, { via: VIA_LOSSLESS });
    flow.start(cluster.sim.nowPs);
    this.flows.push(flow);
  }
}
