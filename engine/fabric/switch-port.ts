import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import { ACKNOWLEDGE } from '../wire/opcodes.ts';
import type { Packet } from '../wire/packet.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import type { Account } from './account.ts';
import type { LosslessProfile } from './buffer.ts';
import { type EcnSpec, type Marker, Red } from './ecn.ts';
import { ECN_MARKED } from './events.ts';
import type { Network, Node } from './network.ts';
import { Pfc } from './pfc.ts';
import { type LinkSpec, Port } from './port.ts';
import { ALL_PRIORITIES, maskOf } from './priorities.ts';
import type { PriorityCounters } from './priority-counters.ts';
import { PORT } from './registers.ts';
import { Scheduler } from './scheduler.ts';
import type { Switch } from './switch.ts';
import type { Feeder } from './transceiver.ts';
import { Watchdog, type WatchdogSpec } from './watchdog.ts';

const NO_LIMIT = Number.POSITIVE_INFINITY;

/** What a switch keeps for one port: by priority, the queue of what will leave and the account of what has come in. */
export class SwitchPort implements Feeder {
  declare readonly port: Port;
  declare private readonly owner: Switch;
  declare private readonly descriptors: Descriptors;
  declare private readonly pool: PacketPool;
  watchdog: Watchdog | null = null;
  /** The priorities that it marks. */
  private ecnMask = 0;
  /** Made when two priorities first compete. */
  private scheduler: Scheduler | null = null;
  private rule: Marker | null = null;
  ecn: EcnSpec | null = null;
  declare private readonly network: Network;
  declare private readonly streamName: string;

  constructor(network: Network, owner: Switch, peer: Node, link: LinkSpec) {
    const { qos, buffer, ecn, watchdog } = owner.spec;
    this.owner = owner;
    this.descriptors = network.pool.descriptors;
    this.pool = network.pool;
    this.port = new Port(network, this, peer, link);
    this.network = network;
    this.streamName = `ecn/${owner.name}/${owner.ports.length}`;
    for (const priority of qos?.pfc?.priorities ?? []) {
      this.port.lookUpCounters(priority).account.profile = buffer?.lossless ?? null;
    }
    this.port.hub = owner;
    this.settleFastPath();
    if (qos?.pfc) this.port.pfc = new Pfc(network, this.port, qos.pfc);
    if (watchdog) this.setWatchdog(watchdog);
    if (ecn) this.setEcn(ecn);
  }

  get queues(): readonly PriorityCounters[] {
    return this.port.priorities;
  }

  get accounts(): readonly Account[] {
    return this.queues.map(({ account }) => account);
  }

  queueOf(priority: number): PriorityCounters {
    return this.port.countersOf(priority);
  }

  get marker(): Marker | null {
    return this.rule;
  }

  /** Replace it, after `setEcn`, to mark by another rule. */
  set marker(marker: Marker | null) {
    this.rule = marker;
    this.settleFastPath();
  }

  /** Turns PFC on for a priority with these limits, or with null off. Packets that wait are kept. */
  setProfile(priority: number, profile: LosslessProfile | null): void {
    const { port } = this;
    this.owner.buffer.setProfile(port.countersOf(priority).account, profile);
    port.pfc ??= new Pfc(this.network, port, { priorities: [] });
    port.pfc.listener = this.watchdog;
    if (profile) port.pfc.enable(priority);
    else port.pfc.disable(priority);
  }

  /** Null turns it off. A storm that the old one had declared is over. */
  setWatchdog(spec: WatchdogSpec | null): void {
    this.watchdog?.stop();
    this.watchdog = spec && new Watchdog(this, spec);
    this.watchdog?.start();
    this.settleFastPath();
    if (this.port.pfc) this.port.pfc.listener = this.watchdog;
  }

  /** Null turns marking off. */
  setEcn(spec: EcnSpec | null): void {
    const mask = spec ? maskOf('ecn.priorities', spec.priorities ?? ALL_PRIORITIES) : 0;
    this.ecn = spec;
    this.marker = spec && new Red(spec, this.network.sim.random(this.streamName));
    this.ecnMask = mask;
  }

  /** Takes a packet that the buffer has admitted. */
  enqueue(descriptor: Descriptor, queue: PriorityCounters): void {
    if (this.ecn?.at === 'enqueue') this.considerMark(descriptor, queue.priority, queue.bytes);
    queue.append(descriptor);
    this.waitingMask |= 1 << queue.priority;
    this.port.kick();
  }

  /** Drops a packet that should have left by this port, and is not in the buffer. */
  discard(packet: Packet, reason: string): void {
    this.port.counters.discards++;
    const counters = this.port.countersOf(packet.priority);
    counters.egressDiscards++;
    counters.egressDiscardBytes += packet.frameBytes;
    if (this.watchdog?.isDropping(packet.priority)) {
      this.watchdog.drops[packet.priority] = (this.watchdog.drops[packet.priority] as number) + 1;
    }
    this.network.drop(packet, this.owner, reason);
  }

  /** Drops all that waits at one priority. */
  flush(priority: number, reason: string): void {
    const queue = this.queueOf(priority);
    while (queue.hasPackets()) this.discard(this.pool.packetOf(this.dequeue(priority, queue)), reason);
  }

  hasPackets(): boolean {
    return (this.waitingMask & ~this.port.pausedMask) !== 0;
  }

  takeNext(): Descriptor {
    const { port, descriptors } = this;
    const readyMask = this.waitingMask & ~port.pausedMask;
    if (readyMask === 0) return 0;
    const hasChoice = (readyMask & (readyMask - 1)) !== 0;
    const priority = hasChoice ? this.choose(readyMask) : 31 - Math.clz32(readyMask);
    const queue = this.queueOf(priority);
    const descriptor = this.dequeue(priority, queue);
    const frameBytes = descriptors.frameBytes(descriptor);
    if (hasChoice) this.scheduler?.charge(frameBytes);
    queue.countSent(frameBytes);
    if (this.ecn?.at === 'dequeue') this.considerMark(descriptor, priority, queue.bytes);
    if (descriptors.hasTelemetry(descriptor)) this.stamp(descriptor, queue.bytes);
    return descriptor;
  }

  /** `queueBytes` is what else waits in the packet's queue. */
  considerMark(descriptor: Descriptor, priority: number, queueBytes: number): void {
    const { descriptors, rule } = this;
    if (rule === null || (this.ecnMask & (1 << priority)) === 0 || !descriptors.isMarkable(descriptor)) return;
    if (queueBytes <= (rule.neverUpToBytes ?? -1) || !rule.marks(queueBytes, priority)) return;
    const queue = this.queueOf(priority);
    descriptors.setMarked(descriptor, true);
    queue.marked++;
    if (this.network.sim.trace.followsPackets) this.announceMark(this.pool.packetOf(descriptor), queue);
  }

  /** Adds this hop to the telemetry of a packet that is about to leave. */
  stamp(descriptor: Descriptor, queueBytes: number): void {
    const { telemetry, opcode } = this.pool.packetOf(descriptor);
    if (opcode === ACKNOWLEDGE) return;
    const { sim, link, sentBytes, index } = this.port;
    telemetry?.add(sim.nowPs, link.rateBps, sentBytes, queueBytes, this.owner.id * 0x10000 + index);
  }

  /** The priorities whose queues are not empty. */
  private get waitingMask(): number {
    return this.network.registers.cells[this.port.row | PORT.WAITING_MASK] as number;
  }

  private set waitingMask(mask: number) {
    this.network.registers.cells[this.port.row | PORT.WAITING_MASK] = mask;
  }

  private choose(readyMask: number): number {
    this.scheduler ??= new Scheduler(this.owner.spec.qos);
    return this.scheduler.choose(readyMask);
  }

  /** Takes the first packet of a queue that is not empty out of the switch's buffer. */
  private dequeue(priority: number, queue: PriorityCounters): Descriptor {
    const descriptor = queue.shift();
    if (!queue.hasPackets()) this.waitingMask &= ~(1 << priority);
    this.owner.free(descriptor, priority);
    return descriptor;
  }

  /** The fast path may send from here, unless a marker or a watchdog may act even on an empty queue. */
  private settleFastPath(): void {
    const { port, rule, ecn } = this;
    const { cells } = this.network.registers;
    const unmarkedBytes = rule === null ? NO_LIMIT : (rule.neverUpToBytes ?? -1);
    port.mayBypass = this.watchdog === null && unmarkedBytes >= 0;
    cells[port.row | PORT.JOINS_UNMARKED_BYTES] = ecn?.at === 'enqueue' ? unmarkedBytes : NO_LIMIT;
    cells[port.row | PORT.LEAVES_UNMARKED_BYTES] = ecn?.at === 'dequeue' ? unmarkedBytes : NO_LIMIT;
  }

  private announceMark(packet: Packet, { priority, bytes }: PriorityCounters): void {
    const { network, port } = this;
    const fields = { ...network.fieldsOf(packet), port: port.index, priority, queueBytes: bytes };
    network.sim.trace.emit(ECN_MARKED, this.owner.name, packet.event, fields);
  }
}
