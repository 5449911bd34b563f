/** Puts a student's tables into simulated switches, and loads them. */
import { US } from '../../engine/core/time.ts';
import type { EventKind, TraceEvent } from '../../engine/core/trace.ts';
import { findDeadlock } from '../../engine/fabric/deadlock.ts';
import type { Port } from '../../engine/fabric/port.ts';
import type { Switch } from '../../engine/fabric/switch.ts';
import { Cluster, type Host } from '../../engine/scenario/cluster.ts';
import { Flow } from '../../engine/scenario/flows.ts';
import { ROCE_PRIORITY, VIA_LOSSLESS } from '../../engine/scenario/lossless.ts';
import { SHALLOW_PFC_100G } from '../../engine/scenario/routed-writes.ts';
import type { Run } from '../../grader/lab.ts';
import { type Channel, racksOf, type Wait } from './audit.ts';
import type { Fabric, Tables } from './given.d.ts';

export const LINK_BPS = SHALLOW_PFC_100G.link.rateBps;
const EXCHANGE_BYTES = 48_000;
const PROVOKING_BYTES = 500_000;
/** After a deadlock the run goes on this long, so that the plots show it lasting. */
const LINGER_PS = 30 * US;

const DEADLOCKED: EventKind<{ cycle: string }> = {
  name: 'pfc.deadlock',
  sentence: ({ cycle }) => `Deadlock: each link of ${cycle} is paused until the next one moves.`,
};

export interface Trial {
  flows: Flow[];
  deadlock: Pick<TraceEvent, 'id' | 'timePs'> | null;
}

class Site {
  readonly trial: Trial = { flows: [], deadlock: null };
  private readonly run: Run;
  private readonly cluster: Cluster;
  private readonly tables: Tables;

  constructor(run: Run, { names, neighbours }: Fabric, tables: Tables) {
    this.run = run;
    this.tables = tables;
    this.cluster = new Cluster(run.sim, SHALLOW_PFC_100G);
    for (const name of names) this.cluster.addSwitch(name);
    for (const [a, near] of neighbours.entries()) {
      for (const b of near) if (a < b) this.cluster.connect(this.switch(a), this.switch(b));
    }
  }

  /** Packets for the host follow the tables. Along `route` they take its choices, as a flow with the right hash would. */
  addHost(rack: number, route: readonly number[] = []): Host {
    const { cluster } = this;
    const host = cluster.addHost(`host${cluster.hosts.length}`);
    const last = cluster.connect(this.switch(rack), host.nic);
    for (const [at, each] of cluster.switches.entries()) {
      const choices = route.includes(at) ? [route[route.indexOf(at) + 1] as number] : (this.tables[at]?.[rack] ?? []);
      const ports = at === rack ? [last.index] : choices.flatMap((to) => this.port(at, to)?.index ?? []);
      each.forwarding.setRoute(host.nic.id, ports);
    }
    return host;
  }

  send(from: Host, to: Host, bytes: number): void {
    const flow = new Flow(from, to, bytes, { via: VIA_LOSSLESS });
    flow.start(0);
    this.trial.flows.push(flow);
  }

  /** Plots these channels, and ends the run when the flows have, or soon after a deadlock. */
  watch(title: string, channels: readonly Channel[], cause: number): Trial {
    const lines = (read: (port: Port) => number): Record<string, () => number> =>
      Object.fromEntries(
        channels.map(({ from, to }) => {
          const port = this.port(from, to) as Port;
          return [`${port.node.name} → ${port.peer.name}`, () => read(port)];
        }),
      );
    const queued = ({ node, index }: Port): number =>
      (node as Switch).switchPorts[index]?.queues[ROCE_PRIORITY]?.bytes ?? 0;
    const sent = lines(({ counters }) => counters.sentBytes);
    this.run.plot({ title: `Rate on ${title}`, unit: 'rate', everyPs: 2 * US, ofByteCounters: true, lines: sent });
    this.run.plot({ title: `Waiting for ${title}`, unit: 'bytes', everyPs: US, lines: lines(queued) });
    this.look(cause);
    return this.trial;
  }

  private look(cause: number): void {
    const { sim, network } = this.cluster;
    const queues = findDeadlock(network);
    if (queues) {
      const names = queues.map(({ port }) => port.node.name);
      const id = sim.trace.emit(DEADLOCKED, names[0] as string, cause, { cycle: [...names, names[0]].join(' → ') });
      this.trial.deadlock = { id, timePs: sim.nowPs };
      sim.at(sim.nowPs + LINGER_PS, () => sim.halt());
    } else if (this.trial.flows.every(({ status }) => status !== null)) {
      sim.halt();
    } else {
      sim.at(sim.nowPs + 2 * US, () => this.look(cause));
    }
  }

  private switch(at: number): Switch {
    return this.cluster.switches[at] as Switch;
  }

  private port(from: number, to: number): Port | undefined {
    return this.switch(from).ports.find(({ peer }) => peer === this.switch(to));
  }
}

/** One host in each rack writes to all the others. */
export function exchange(run: Run, fabric: Fabric, tables: Tables, busiest: Channel, cause: number): Trial {
  const site = new Site(run, fabric, tables);
  const hosts = racksOf(fabric).map((rack) => site.addHost(rack));
  for (const from of hosts) for (const to of hosts) if (from !== to) site.send(from, to, EXCHANGE_BYTES);
  return site.watch('the busiest link', [busiest], cause);
}

/** One WRITE along each of the routes that make a cycle, between hosts of its own. */
export function provoke(run: Run, fabric: Fabric, tables: Tables, cycle: readonly Wait[], cause: number): Trial {
  const site = new Site(run, fabric, tables);
  for (const { route } of cycle) {
    site.send(site.addHost(route[0] as number), site.addHost(route.at(-1) as number, route), PROVOKING_BYTES);
  }
  const channels = cycle.map(({ channel }) => channel);
  return site.watch('the links of the cycle', channels, cause);
}
