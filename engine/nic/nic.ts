import { CongestionCounters } from '../congestion/counters.ts';
import type { Simulation } from '../core/simulation.ts';
import { Timer } from '../core/timer.ts';
import type { Network, Node } from '../fabric/network.ts';
import { Pfc } from '../fabric/pfc.ts';
import { type LinkSpec, Port } from '../fabric/port.ts';
import type { QosSpec } from '../fabric/qos.ts';
import type { Feeder, Terminal } from '../fabric/transceiver.ts';
import type { Dma } from '../server/dma.ts';
import type { Adapter, Sender, TransportSpec } from '../transport/adapter.ts';
import { AtomicUnit } from '../transport/atomic-unit.ts';
import { zeroCounters } from '../transport/counters.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import { CNP } from '../wire/opcodes.ts';
import type { Packet } from '../wire/packet.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import type { FoldedTaker, Stencil } from '../wire/stencil.ts';
import type { ReceiveBuffer } from './receive-buffer.ts';
import { TransmitQueues } from './transmit-queues.ts';

export interface NicSpec extends TransportSpec {
  /** The time that a packet spends in the pipelines of the two NICs that it crosses, charged on arrival. */
  latencyPs: number;
  /** The least time between the work requests of one queue pair: its message-rate limit. */
  workGapPs: number;
  /** The least time between the atomics that it carries out for all its peers. */
  atomicGapPs: number;
  /** Without it, every frame has priority 0 and pause frames are ignored. */
  qos?: QosSpec;
  /** As ns-3 RDMA can, and unlike Ethernet: ACKs leave even while their priority is paused. */
  acksIgnorePause?: boolean;
}

/** Takes ownership of arriving packets. */
export interface Receiver {
  receive(packet: Packet): void;
  /** A CNP has come for it. Returns whether it has a controller to tell. */
  notify?(cause: number): boolean;
  /** What may be offered the folded packets of a stencil from now on, if anything may yet. */
  takerOf?(stencil: Stencil): FoldedTaker | null;
}

/** A one-port network adapter. ACKs go first; then, within each priority, each sender gets one packet in turn. */
export class Nic implements Adapter, Feeder, Terminal {
  /** `attach` sets it. */
  port!: Port;
  declare readonly id: number;
  declare readonly name: string;
  declare readonly network: Network;
  declare readonly dma: Dma;
  declare readonly spec: NicSpec;
  declare readonly latencyPs: number;
  readonly ports: Port[] = [];
  declare readonly atomics: AtomicUnit;
  readonly counters = zeroCounters();
  readonly congestionCounters = new CongestionCounters();
  declare readonly transmitQueues: TransmitQueues;
  qkeyViolations = 0;
  /** By queue pair number. */
  readonly queuePairs = new Map<number, Receiver>();
  /** Where packets other than RoCE go. */
  driver: Receiver | null = null;
  /** Without one, the host keeps up with any rate, and the NIC has no reason to pause. */
  receiveBuffer: ReceiveBuffer | null = null;
  /** The device above sets this, to hear of its port. */
  portChanged?: () => void;
  declare private readonly pool: PacketPool;
  declare private readonly sim: Simulation;
  declare private readonly dmaTimer: Timer;

  constructor(network: Network, name: string, dma: Dma, spec: NicSpec) {
    this.id = network.add(this);
    this.name = name;
    this.network = network;
    this.sim = network.sim;
    this.pool = network.pool;
    this.dma = dma;
    this.spec = spec;
    this.latencyPs = spec.latencyPs;
    this.transmitQueues = new TransmitQueues(network, spec.qos);
    this.atomics = new AtomicUnit(this.sim, dma, spec.atomicGapPs);
    this.dmaTimer = new Timer(this.sim, () => this.port.kick());
  }

  attach(peer: Node, link: LinkSpec): Port {
    if (this.ports.length > 0) throw new Error(`${this.name} has one port, and it is already connected.`);
    this.port = this.makePort(peer, link);
    this.ports.push(this.port);
    return this.port;
  }

  get isListening(): boolean {
    return this.isQuiet && this.dma.readsFreeAtPs <= this.sim.nowPs;
  }

  wake(sender: Sender): void {
    if (sender.queued) return;
    sender.queued = true;
    this.transmitQueues.addSender(sender);
    this.port.kick();
  }

  sendFirst({ descriptor }: Packet): void {
    this.sendAhead(descriptor);
  }

  sendAhead(descriptor: Descriptor): void {
    const { port, transmitQueues, pool } = this;
    if (this.isQuiet && !this.sim.trace.followsPackets) {
      const frameBytes = pool.descriptors.frameBytes(descriptor);
      port.countersOf(transmitQueues.classifier.classify(pool, descriptor)).countSent(frameBytes);
      port.transmit(descriptor, frameBytes);
    } else {
      transmitQueues.addPacket(descriptor);
      port.kick();
    }
  }

  hasPackets(): boolean {
    const { senderMask, packetMask } = this.transmitQueues;
    return (
      (senderMask & ~this.port.pausedMask) !== 0 || (packetMask !== 0 && (packetMask & ~this.acksPausedMask) !== 0)
    );
  }

  takeNext(): Descriptor {
    const { pool } = this;
    const descriptor = this.pick();
    if (descriptor === 0) return 0;
    const priority = this.transmitQueues.classifier.classify(pool, descriptor);
    this.port.countersOf(priority).countSent(pool.descriptors.frameBytes(descriptor));
    if (this.sim.trace.followsPackets) this.announce(descriptor);
    return descriptor;
  }

  arrive(descriptor: Descriptor, frameBytes: number): void {
    const { pool } = this;
    const priority = this.transmitQueues.classifier.classify(pool, descriptor);
    const stencil = pool.stencilOf(descriptor);
    const isMarked = pool.descriptors.isMarked(descriptor);
    this.port.countersOf(priority).countReceived(frameBytes);
    if (stencil === null || !this.takesFolded(descriptor, stencil)) this.takeWhole(descriptor, priority);
    else if (isMarked) this.congestionCounters.np_ecn_marked_roce_packets++;
  }

  receive(packet: Packet): void {
    this.arrive(packet.descriptor, packet.frameBytes);
  }

  /** Acts on an arrival that has left the receive buffer. */
  deliver(packet: Packet): void {
    const { opcode } = packet;
    if (this.sim.trace.followsPackets) this.network.announceArrival(packet, this);
    const receiver = opcode === null ? this.driver : (this.queuePairs.get(packet.destQp) ?? null);
    if (packet.marked && opcode !== null) this.congestionCounters.np_ecn_marked_roce_packets++;
    if (packet.dst !== this.id || packet.stray) this.drop(packet, packet.why ?? 'it is addressed to another host');
    else if (packet.corrupt && opcode !== null) this.dropDamaged(packet);
    else if (opcode === CNP) this.takeCnp(packet, receiver);
    else if (receiver !== null) receiver.receive(packet);
    else this.drop(packet, opcode ? `it has no QP number ${packet.destQp}` : 'no driver is loaded');
  }

  protected makePort(peer: Node, link: LinkSpec): Port {
    const port = new Port(this.network, this, peer, link);
    port.mayBypass = true;
    port.terminal = this;
    if (this.spec.qos?.pfc) port.pfc = new Pfc(this.network, port, this.spec.qos.pfc);
    return port;
  }

  protected pick(): Descriptor {
    const { transmitQueues, dma } = this;
    const { packetMask } = transmitQueues;
    const readyMask = packetMask === 0 ? 0 : packetMask & ~this.acksPausedMask;
    if (readyMask !== 0) return transmitQueues.takePacket(readyMask);
    if (dma.readsFreeAtPs <= this.sim.nowPs) return transmitQueues.makePacket(this.port.pausedMask);
    if (transmitQueues.senderMask !== 0) this.dmaTimer.set(dma.readsFreeAtPs);
    return 0;
  }

  /** The link is free, and nothing waits for it. */
  private get isQuiet(): boolean {
    const { port } = this;
    return port.mayBypass && this.transmitQueues.senderMask === 0 && port.isIdle;
  }

  private takesFolded(descriptor: Descriptor, stencil: Stencil): boolean {
    if (stencil.dst !== this.id || this.receiveBuffer !== null || this.sim.trace.followsPackets) return false;
    stencil.taker ??= this.queuePairs.get(stencil.destQp)?.takerOf?.(stencil) ?? null;
    return stencil.taker?.receiveFolded(descriptor, stencil) === true;
  }

  private takeWhole(descriptor: Descriptor, priority: number): void {
    const packet = this.pool.packetOf(descriptor);
    if (this.receiveBuffer === null) this.deliver(packet);
    else this.receiveBuffer.take(packet, priority);
  }

  private announce(descriptor: Descriptor): void {
    const packet = this.pool.packetOf(descriptor);
    this.network.announceDeparture(packet, this, this.port.durationPs(packet));
  }

  private get acksPausedMask(): number {
    const { pausedMask } = this.port;
    return pausedMask !== 0 && this.spec.acksIgnorePause ? 0 : pausedMask;
  }

  private takeCnp(packet: Packet, receiver: Receiver | null): void {
    const { event } = packet;
    this.pool.release(packet);
    if (receiver?.notify?.(event)) this.congestionCounters.rp_cnp_handled++;
    else this.congestionCounters.rp_cnp_ignored++;
  }

  private dropDamaged(packet: Packet): void {
    this.counters.rx_icrc_encapsulated++;
    this.drop(packet, 'its ICRC is wrong: it was damaged on the way');
  }

  private drop(packet: Packet, reason: string): void {
    this.network.drop(packet, this, reason);
  }
}
