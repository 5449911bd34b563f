import type { Descriptor } from '../../wire/descriptors.ts';
import { PACKET_FORWARDED } from '../../wire/events.ts';
import type { Packet } from '../../wire/packet.ts';
import type { Node } from '../network.ts';
import type { PacketQueue } from '../packet-queue.ts';
import type { LinkSpec } from '../port.ts';
import { Switch, type SwitchSpec } from '../switch.ts';
import { Agent } from './agent.ts';
import { DATA_VLS } from './arbiter.ts';
import { NO_PORT } from './attributes.ts';
import type { ForwardingTable } from './forwarding-table.ts';
import { type IbNode, IbPort } from './ib-port.ts';
import { blocksOf } from './lanes.ts';
import { VL15 } from './smp.ts';
import type { Subnet } from './subnet.ts';

const MAX_PORTS = 254;

/** Hardware inside a switch that ends and starts data packets, as an aggregation node does. */
export interface SwitchEngine {
  /** Takes a packet for the switch's own LID. It owes the packet's space to `port`, on the lane `packet.vl`. */
  receive(packet: Packet, port: IbPort): void;
  /** The first bit of one of its own packets leaves now. */
  departed(packet: Packet, durationPs: number): void;
}

/**
 * Forwards on the destination LID alone. A packet keeps its space in the buffer of the port by which it came until it
 * has left, so the switch needs no other limit on its queues, and never drops for congestion.
 */
export class IbSwitch extends Switch implements IbNode {
  declare readonly ports: IbPort[];
  readonly agent: Agent;
  readonly table: ForwardingTable;
  engine: SwitchEngine | null = null;
  private readonly subnet: Subnet;
  private sockets: readonly number[] = [];

  constructor(subnet: Subnet, name: string, spec: SwitchSpec) {
    super(subnet.network, name, spec);
    this.subnet = subnet;
    this.agent = new Agent(subnet, this, 'switch', 0);
    this.table = this.agent.table as ForwardingTable;
  }

  /** Gives the switch this many ports, and plugs cables into them in this order. Otherwise it has one for each cable. */
  setSockets(order: readonly number[]): void {
    this.sockets = order;
    this.agent.portCount = order.length;
  }

  override attach(peer: Node, link: LinkSpec): IbPort {
    const number = this.sockets[this.ports.length] ?? this.ports.length + 1;
    if (number > MAX_PORTS) throw new RangeError(`${this.name} is full: an InfiniBand switch has ${MAX_PORTS} ports.`);
    const port = new IbPort(this.network, this, number, peer, link, this.subnet.spec);
    this.ports.push(port);
    this.agent.ports.set(number, port);
    this.agent.portCount = Math.max(this.agent.portCount, number);
    return port;
  }

  override receive(packet: Packet): void {
    // The lane may change here, and the credit is owed to the one by which it came.
    packet.ingress = packet.ingress * DATA_VLS + packet.vl;
    this.arrive(packet.descriptor, packet.frameBytes, this.ingressOf(packet));
  }

  fillLanes(): void {}

  departed(packet: Packet, durationPs: number): void {
    if (packet.src === this.id) {
      this.network.announceDeparture(packet, this, durationPs);
      if (packet.vl !== VL15) this.engine?.departed(packet, durationPs);
    } else if (packet.vl !== VL15) {
      this.freeBuffer(packet, this.network.sim.nowPs + durationPs);
    }
  }

  /** Why a packet to `dlid` stops here; null if it has a port to go to. */
  whyNoWay(dlid: number): string | null {
    const { table, agent } = this;
    const out = table.entry(dlid);
    if (dlid > table.top) return `LID ${dlid} is above its LinearFDBTop of ${table.top}`;
    if (out === NO_PORT) return `its forwarding table has no port for LID ${dlid}`;
    if (out === 0) return `its forwarding table sends LID ${dlid} to port 0, the switch itself`;
    return agent.ports.has(out) ? null : `its forwarding table sends LID ${dlid} to port ${out}, which has no link`;
  }

  protected override forward(descriptor: Descriptor): void {
    const { network } = this;
    const packet = this.pool.packetOf(descriptor);
    const dlid = packet.envelope?.lrh?.dlid ?? 0;
    const sl = packet.envelope?.lrh?.sl ?? 0;
    if (this.engine !== null && dlid === this.agent.lid) {
      this.engine.receive(packet, this.ingressOf(packet));
      return;
    }
    const port = dlid <= this.table.top ? this.agent.ports.get(this.table.entry(dlid)) : undefined;
    const vl = port?.slToVl[sl] ?? VL15;
    if (port === undefined || vl >= DATA_VLS) {
      this.discard(packet, this.whyNoWay(dlid) ?? `its port ${port?.number} has no data lane for SL ${sl}`);
      return;
    }
    packet.vl = vl;
    if (network.sim.trace.followsPackets) {
      const queueBytes = (port.lanes.queues[vl] as PacketQueue).bytes;
      const fields = { ...network.fieldsOf(packet), port: port.number, queueBytes };
      network.sim.trace.emit(PACKET_FORWARDED, this.name, packet.event, fields);
    }
    port.lanes.push(packet);
    port.kick();
  }

  protected override discard(packet: Packet, reason: string): void {
    this.freeBuffer(packet, this.network.sim.nowPs);
    super.discard(packet, reason);
  }

  private freeBuffer(packet: Packet, timePs: number): void {
    this.ingressOf(packet).free(packet.ingress % DATA_VLS, blocksOf(packet), timePs);
  }

  private ingressOf(packet: Packet): IbPort {
    return this.agent.ports.get(Math.floor(packet.ingress / DATA_VLS)) as IbPort;
  }
}
