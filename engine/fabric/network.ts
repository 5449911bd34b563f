import type { Simulation } from '../core/simulation.ts';
import { PACKET_DROPPED, PACKET_RECEIVED, PACKET_SENT, type PacketFields } from '../wire/events.ts';
import { HEADERS } from '../wire/headers.ts';
import { ACKNOWLEDGE } from '../wire/opcodes.ts';
import { NOT_PFC, type Packet } from '../wire/packet.ts';
import { PacketPool } from '../wire/packet-pool.ts';
import { syndromeName } from '../wire/syndrome.ts';
import { tcpName } from '../wire/tcp.ts';
import { FastPath } from './fast-path.ts';
import { impairLink } from './faults.ts';
import { LineClock } from './line-clock.ts';
import type { LinkSpec, Port } from './port.ts';
import { Classifier, type TrustSpec } from './priorities.ts';
import { Registers } from './registers.ts';

/** A switch or a NIC. */
export interface Node {
  readonly id: number;
  readonly name: string;
  /** From a frame's last bit arriving until the node acts on it. */
  readonly latencyPs: number;
  readonly ports: readonly Port[];
  /** Makes this node's end of a new link. */
  attach(peer: Node, link: LinkSpec): Port;
  /** The state of one of its ports has changed. */
  portChanged?(): void;
  /** The node now owns the packet. */
  receive(packet: Packet): void;
}

/** The nodes of one simulation, and the packets among them. */
export class Network {
  declare readonly sim: Simulation;
  readonly pool = new PacketPool();
  readonly registers = new Registers();
  declare readonly fastPath: FastPath;
  readonly nodes: Node[] = [];
  drops = 0;
  /** Names a packet better than its opcode does, or gives null. */
  specialName: ((packet: Packet) => string | null) | null = null;
  private readonly classifiers = new Map<TrustSpec | undefined, Classifier>();
  private readonly clocks = new Map<string, LineClock>();

  constructor(sim: Simulation) {
    this.sim = sim;
    this.fastPath = new FastPath(this);
    sim.prefetchFrom(this.pool.descriptors);
  }

  /** Packets that have crossed a link, counted once for each link. PFC frames do not count. */
  get hops(): number {
    const ports = this.nodes.flatMap((node) => node.ports);
    return ports.reduce((sum, port) => sum + port.counters.sentPackets - (port.pfc?.sentFrames ?? 0), 0);
  }

  /** Returns the node's id. */
  add(node: Node): number {
    return this.nodes.push(node) - 1;
  }

  /** Returns `a`'s end of the new link. */
  connect(a: Node, b: Node, link: LinkSpec): Port {
    const [near, far] = [a.attach(b, link), b.attach(a, link)];
    near.plugIn(a, far);
    far.plugIn(b, near);
    if (link.lossPerMillion) impairLink(near, { lossPerMillion: link.lossPerMillion });
    if (link.bitErrorRate !== undefined) near.bitErrorRate = far.bitErrorRate = link.bitErrorRate;
    return near;
  }

  clockOf(link: LinkSpec): LineClock {
    const key = `${link.rateBps} ${link.gapBytes} ${link.tickPs}`;
    const clock = this.clocks.get(key) ?? new LineClock(link);
    this.clocks.set(key, clock);
    return clock;
  }

  /** Nodes with one spec share one classifier. */
  classifierOf(spec: TrustSpec | undefined): Classifier {
    const classifier = this.classifiers.get(spec) ?? new Classifier(spec);
    this.classifiers.set(spec, classifier);
    return classifier;
  }

  /** Ends a packet's journey, and says why. */
  drop(packet: Packet, where: Node, reason: string): void {
    const { trace } = this.sim;
    this.drops++;
    if (packet.witness) packet.witness.lastLoss = `${where.name} dropped the ${this.nameOf(packet)}, because ${reason}`;
    if (trace.enabled) trace.emit(PACKET_DROPPED, where.name, packet.event, { ...this.fieldsOf(packet), reason });
    this.pool.release(packet);
  }

  /** Traces the start of a packet's journey. */
  announceDeparture(packet: Packet, from: Node, durationPs: number): void {
    const { trace } = this.sim;
    if (!trace.followsPackets) return;
    const fields = { ...this.fieldsOf(packet), durationPs, retransmission: packet.retransmission };
    packet.event = trace.emitAbout(packet, PACKET_SENT, from.name, packet.event, fields);
  }

  /** Traces its end, and returns the event. */
  announceArrival(packet: Packet, at: Node): number {
    const { trace } = this.sim;
    if (trace.followsPackets)
      packet.event = trace.emitAbout(packet, PACKET_RECEIVED, at.name, packet.event, this.fieldsOf(packet));
    return packet.event;
  }

  fieldsOf(packet: Packet): PacketFields {
    const { opcode } = packet;
    return {
      packet: packet.kind,
      name: this.nameOf(packet),
      from: (this.nodes[packet.src] as Node).name,
      to: this.nodes[packet.dst]?.name ?? null,
      payloadBytes: packet.payloadBytes,
      frameBytes: packet.frameBytes,
      opcode: opcode ? opcode.code : null,
      psn: opcode ? packet.psn : null,
      destQp: opcode ? packet.destQp : null,
      syndrome: opcode?.headers.includes(HEADERS.aeth) ? packet.syndrome : null,
    };
  }

  private nameOf(packet: Packet): string {
    return this.specialName?.(packet) ?? usualName(packet);
  }
}

function usualName({ opcode, syndrome, kind, tcp, icmp, payloadBytes, quanta, priority }: Packet): string {
  if (quanta !== NOT_PFC) return `PFC ${quanta === 0 ? 'resume' : 'pause'} for priority ${priority}`;
  if (tcp) return tcpName(tcp.flags, payloadBytes);
  if (opcode === null) return icmp ? 'ICMP' : kind.toUpperCase();
  return opcode === ACKNOWLEDGE ? syndromeName(syndrome) : opcode.name;
}
