import type { Trace } from '../core/trace.ts';
import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import { PACKET_FORWARDED } from '../wire/events.ts';
import type { Packet } from '../wire/packet.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import { type BalancingSpec, balancerOf } from './balancer.ts';
import { type BufferSpec, SharedBuffer } from './buffer.ts';
import type { EcnSpec } from './ecn.ts';
import { type FaultSpec, Faults } from './faults.ts';
import { Forwarding } from './forwarding.ts';
import type { Network, Node } from './network.ts';
import type { LinkSpec, Port } from './port.ts';
import type { Classifier } from './priorities.ts';
import type { QosSpec } from './qos.ts';
import { checkScheduling } from './scheduler.ts';
import { SwitchPort } from './switch-port.ts';
import type { Transceiver } from './transceiver.ts';
import type { WatchdogSpec } from './watchdog.ts';

export interface SwitchSpec {
  /** Its links add this to their delay, so it has passed when `arrive` is called. */
  latencyPs: number;
  /** What each output queue holds, unless `buffer` is given. A packet that does not fit is dropped. */
  queueBytes: number;
  /** Without it, every frame has priority 0. */
  qos?: QosSpec;
  buffer?: BufferSpec;
  ecn?: EcnSpec;
  watchdog?: WatchdogSpec;
  /** How it chooses among equal-cost ports: by ECMP unless given. */
  balancing?: BalancingSpec;
}

function bufferOf(name: string, { buffer, qos, queueBytes }: SwitchSpec): SharedBuffer {
  if (qos?.pfc && !buffer?.lossless) {
    throw new RangeError(`${name} has PFC, so it needs buffer.lossless to say when to pause.`);
  }
  return new SharedBuffer(buffer ?? { sharedBytes: Number.POSITIVE_INFINITY, lossy: { staticBytes: queueBytes } });
}

/**
 * Stores each frame whole, then forwards it through its priority's queue at the output port. While it waits, its space
 * is charged to the port by which it came, and that is the port that sends pause frames. What moves is the packet's
 * descriptor: the switch looks at the packet itself only when something unusual happens to it.
 *
 * A frame goes through `arrive`, `forward`, `store` and `admit` to `SwitchPort.enqueue`. When the link is free, its port
 * calls `SwitchPort.takeNext`, which calls `free`. All the rules are there and in `SharedBuffer`. `FastPath` repeats them,
 * for speed, for packets that are near no limit.
 */
export class Switch implements Node {
  private faults: Faults | null = null;
  readonly ports: Port[] = [];
  /** One for each port. */
  readonly switchPorts: SwitchPort[] = [];
  declare private readonly descriptors: Descriptors;
  /** The network's packets, and not the buffer's shared pool. */
  declare protected readonly pool: PacketPool;
  declare private readonly trace: Trace;
  declare readonly buffer: SharedBuffer;
  declare readonly forwarding: Forwarding;
  declare private priorityRule: Classifier;
  declare readonly id: number;
  declare readonly name: string;
  declare protected readonly network: Network;
  declare readonly latencyPs: number;
  declare readonly spec: SwitchSpec;

  constructor(network: Network, name: string, spec: SwitchSpec) {
    checkScheduling(spec.qos);
    this.descriptors = network.pool.descriptors;
    this.pool = network.pool;
    this.trace = network.sim.trace;
    this.buffer = bufferOf(name, spec);
    this.priorityRule = network.classifierOf(spec.qos);
    this.forwarding = new Forwarding(network, name, balancerOf(network.sim, name, this.switchPorts, spec.balancing));
    this.id = network.add(this);
    this.name = name;
    this.network = network;
    this.latencyPs = spec.latencyPs;
    this.spec = spec;
  }

  get classifier(): Classifier {
    return this.priorityRule;
  }

  set classifier(classifier: Classifier) {
    this.priorityRule = classifier;
    this.network.registers.noteChange();
  }

  attach(peer: Node, link: LinkSpec): Port {
    const added = new SwitchPort(this.network, this, peer, link);
    this.switchPorts.push(added);
    this.ports.push(added.port);
    // A subclass may change any rule.
    if (this.constructor === Switch) this.network.fastPath.adopt(added.port);
    return added.port;
  }

  /** Gives the packets that cross the switch these faults, in place of any that it had. Null mends it. */
  impair(spec: FaultSpec | null): void {
    this.faults = spec && new Faults(this.network.sim, this.name, spec);
    this.network.registers.noteChange();
  }

  arrive(descriptor: Descriptor, frameBytes: number, from: Transceiver): void {
    if (this.faults === null) this.forward(descriptor, frameBytes, from);
    else this.arriveWithFaults(descriptor, from, this.faults);
  }

  protected forward(descriptor: Descriptor, frameBytes: number, from: Transceiver): void {
    const priority = this.classifier.classify(this.pool, descriptor);
    this.descriptors.setArrival(descriptor, from.index, priority);
    from.countersOf(priority).countReceived(frameBytes);
    const out = this.forwarding.choose(descriptor);
    if (out < 0) this.discardUnroutable(this.pool.packetOf(descriptor));
    else this.store(descriptor, from, this.switchPorts[out] as SwitchPort, priority);
  }

  /** Puts a packet in its output queue, or drops it. */
  private store(descriptor: Descriptor, from: Transceiver, to: SwitchPort, priority: number): void {
    const { pool } = this;
    const queue = to.queueOf(priority);
    if (to.watchdog?.isDropping(priority)) {
      to.discard(pool.packetOf(descriptor), to.watchdog.reason(priority));
    } else if (!this.admit(descriptor, from, priority, queue.bytes)) {
      this.refuse(pool.packetOf(descriptor), from, to);
    } else {
      if (this.trace.followsPackets) this.announce(pool.packetOf(descriptor), to.port.index, queue.bytes);
      to.enqueue(descriptor, queue);
    }
  }

  /** Finds the packet room if there is any, and pauses its sender if need be. */
  private admit(descriptor: Descriptor, from: Transceiver, priority: number, queueBytes: number): boolean {
    const { buffer, descriptors } = this;
    const { account } = from.countersOf(priority);
    const admitted = buffer.admit(account, queueBytes, descriptors.frameBytes(descriptor));
    const { profile } = account;
    if (profile === null || from.isAsking(priority)) return admitted;
    // A dropped frame pauses its sender whatever the policy, unless the account is empty: no departure would end that pause.
    const mustPause = admitted
      ? buffer.pausePolicy.shouldPause(buffer, account, profile)
      : account.bytes + account.headroomBytes > 0;
    if (mustPause) from.pfc?.pause(priority, this.pool.packetOf(descriptor).event);
    return admitted;
  }

  /** Drops a packet for which there is no room. A lossy priority blames the output, and a lossless one the input. */
  private refuse(packet: Packet, from: Transceiver, to: SwitchPort): void {
    const { priority } = packet;
    const counters = from.countersOf(priority);
    if (!counters.account.isLossless) {
      to.discard(packet, `the queue of port ${to.port.index} is full`);
    } else {
      counters.ingressDiscards++;
      this.discard(packet, `port ${from.index} has no headroom left for priority ${priority}`);
    }
  }

  /**
   * Gives back the space of a packet that has left its queue. Only that packet's own account may end its pause here. The
   * `pfc-switch` lab asks for more: that every paused account be looked at.
   */
  free(descriptor: Descriptor, priority: number): void {
    const { buffer, descriptors } = this;
    const from = this.ports[descriptors.ingress(descriptor)] as Port;
    const { account } = from.countersOf(priority);
    buffer.release(account, descriptors.frameBytes(descriptor));
    if (!from.isAsking(priority) || account.profile === null) return;
    if (buffer.pausePolicy.shouldResume(buffer, account, account.profile)) {
      from.pfc?.resume(priority, this.pool.packetOf(descriptor).event);
    }
  }

  /** For `FastPath`: the port by which the whole of a packet's flow will leave, if that is sure. */
  foresee(descriptor: Descriptor): Port | null {
    const out = this.faults === null ? this.forwarding.foresee(descriptor) : -1;
    return out < 0 ? null : (this.ports[out] as Port);
  }

  /** A `Node` must have this. Frames from Ethernet links go straight to `arrive`. */
  receive(packet: Packet): void {
    this.arrive(packet.descriptor, packet.frameBytes, this.ports[packet.ingress] as Port);
  }

  /** Ends the journey of a packet that is inside the switch. */
  protected discard(packet: Packet, reason: string): void {
    this.network.drop(packet, this, reason);
  }

  private discardUnroutable(packet: Packet): void {
    this.discard(packet, packet.why ?? 'it has no route to the destination');
  }

  private announce(packet: Packet, port: number, queueBytes: number): void {
    this.trace.emit(PACKET_FORWARDED, this.name, packet.event, { ...this.network.fieldsOf(packet), port, queueBytes });
  }

  private arriveWithFaults(descriptor: Descriptor, from: Transceiver, faults: Faults): void {
    const { sim } = this.network;
    const packet = this.pool.packetOf(descriptor);
    if (faults.loses()) {
      this.discard(packet, 'it was lost inside the switch');
      return;
    }
    if (faults.corrupts()) packet.corrupt = true;
    const forward = (): void => this.forward(descriptor, packet.frameBytes, from);
    if (faults.reorders()) sim.at(sim.nowPs + faults.drawDelayPs(), forward);
    else forward();
  }
}
