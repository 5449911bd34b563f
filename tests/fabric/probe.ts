import { Simulation } from '../../engine/core/simulation.ts';
import { GBPS, NS } from '../../engine/core/time.ts';
import { Network } from '../../engine/fabric/network.ts';
import { PacketQueue } from '../../engine/fabric/packet-queue.ts';
import { Port } from '../../engine/fabric/port.ts';
import { computeRoutes } from '../../engine/fabric/routing.ts';
import { Switch } from '../../engine/fabric/switch.ts';
import { PACKET_DROPPED } from '../../engine/wire/events.ts';
import type { Packet } from '../../engine/wire/packet.ts';

/** A 980-byte frame and its gap take 80 ns. */
export const LINK = { rateBps: 100 * GBPS, delayPs: 10 * NS, mtuBytes: 1500 };

/** A host that sends numbered frames and notes what reaches it, with no transport in the way. */
export class Probe {
  id;
  name;
  network;
  latencyPs = 0;
  ports: Port[] = [];
  queue;
  arrivals: { number: number; timePs: number; corrupt: boolean }[] = [];
  sent = 0;

  constructor(network: Network, name: string) {
    this.id = network.add(this);
    this.name = name;
    this.network = network;
    this.queue = new PacketQueue(network.pool);
  }

  get port() {
    return this.ports[0] as Port;
  }

  get numbers() {
    return this.arrivals.map(({ number }) => number);
  }

  attach(peer: Port['peer'], link: Port['link']) {
    this.ports.push(new Port(this.network, this.queue, peer, link));
    return this.port;
  }

  send(to: { id: number }, count = 1, fields: Partial<Packet> = {}) {
    for (let index = 0; index < count; index++) {
      const usual = { kind: 'udp', src: this.id, dst: to.id, srcPort: 1, dstPort: 1, frameBytes: 980, envelope: null };
      this.queue.push(Object.assign(this.network.pool.take(), usual, { psn: this.sent++ }, fields));
    }
    this.port.kick();
  }

  receive(packet: Packet) {
    this.arrivals.push({ number: packet.psn, timePs: this.network.sim.nowPs, corrupt: packet.corrupt });
    this.network.pool.release(packet);
  }
}

export function dropsOf(sim: Simulation) {
  const drops: string[] = [];
  sim.trace.on(PACKET_DROPPED, ({ where, fields }) => drops.push(`${where}: ${fields.reason}`));
  return drops;
}

/** Probes a, b and c on ports 0, 1 and 2 of one switch. */
export function probes({ seed = 1, queueBytes = 1e9 } = {}) {
  const sim = new Simulation(seed);
  const network = new Network(sim);
  const hub = new Switch(network, 'switch', { latencyPs: 100 * NS, queueBytes });
  const [a, b, c] = ['a', 'b', 'c'].map((name) => new Probe(network, name)) as [Probe, Probe, Probe];
  for (const probe of [a, b, c]) network.connect(probe, hub, LINK);
  computeRoutes(network);
  return { sim, network, hub, a, b, c, drops: dropsOf(sim) };
}
