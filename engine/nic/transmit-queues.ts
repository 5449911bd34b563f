import { Fifo } from '../core/fifo.ts';
import type { Network } from '../fabric/network.ts';
import { PacketQueue } from '../fabric/packet-queue.ts';
import { type Classifier, highestOf } from '../fabric/priorities.ts';
import type { QosSpec } from '../fabric/qos.ts';
import { Scheduler } from '../fabric/scheduler.ts';
import type { Sender } from '../transport/adapter.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import type { Envelope } from '../wire/framing.ts';
import type { PacketPool } from '../wire/packet-pool.ts';

/** What waits for a NIC's port, by priority: packets that are already made, and senders that make theirs in turn. */
export class TransmitQueues {
  /** The priorities that have a packet, and those that have a sender. */
  packetMask = 0;
  senderMask = 0;
  /** A sender that is alone waits here, and not in its priority's queue. */
  private sole: Sender | null = null;
  /** The envelope last classified. */
  private envelope: Envelope | null = null;
  private priority = 0;
  declare private rule: Classifier;
  declare scheduler: Scheduler;
  declare private readonly pool: PacketPool;
  /** By priority. Each is made when it is first needed. */
  private readonly packets: PacketQueue[] = [];
  private readonly senders: Fifo<Sender>[] = [];

  constructor(network: Network, qos?: QosSpec) {
    this.rule = network.classifierOf(qos);
    this.scheduler = new Scheduler(qos);
    this.pool = network.pool;
  }

  get classifier(): Classifier {
    return this.rule;
  }

  set classifier(classifier: Classifier) {
    this.rule = classifier;
    this.classify(null);
  }

  /** The priority of what leaves in an envelope. */
  private priorityOf(envelope: Envelope | null): number {
    return envelope === this.envelope ? this.priority : this.classify(envelope);
  }

  addPacket(descriptor: Descriptor): void {
    const priority = this.rule.classify(this.pool, descriptor);
    this.packets[priority] ??= new PacketQueue(this.pool);
    this.packets[priority].append(descriptor);
    this.packetMask |= 1 << priority;
  }

  addSender(sender: Sender): void {
    const priority = this.priorityOf(sender.envelope ?? null);
    if (this.senderMask === 0) this.sole = sender;
    else this.addAnother(sender, priority);
    this.senderMask |= 1 << priority;
  }

  /** A packet that is already made, of the highest priority in a mask that has some. */
  takePacket(readyMask: number): Descriptor {
    const priority = highestOf(readyMask);
    const queue = this.packets[priority] as PacketQueue;
    const descriptor = queue.shift();
    if (!queue.hasPackets()) this.packetMask &= ~(1 << priority);
    return descriptor;
  }

  /** A packet from the sender whose turn it is, or zero. */
  makePacket(pausedMask: number): Descriptor {
    while ((this.senderMask & ~pausedMask) !== 0) {
      const { sole } = this;
      const sender = sole === null ? this.takeSender(this.senderMask & ~pausedMask) : sole;
      if (sole !== null) {
        this.sole = null;
        this.senderMask = 0;
      }
      const descriptor = sender.takeNext === undefined ? (sender.nextPacket()?.descriptor ?? 0) : sender.takeNext();
      if (descriptor === 0) {
        sender.queued = false;
        continue;
      }
      this.addSender(sender);
      if (sole === null) this.charge(descriptor);
      if (pausedMask === 0 || !this.holdsBack(descriptor, pausedMask)) return descriptor;
    }
    return 0;
  }

  private charge(descriptor: Descriptor): void {
    this.scheduler.charge(this.pool.descriptors.frameBytes(descriptor));
  }

  /** Keeps a packet whose priority is paused. Its sender waited at another priority, and could not know. */
  private holdsBack(descriptor: Descriptor, pausedMask: number): boolean {
    const isPaused = (pausedMask & (1 << this.rule.classify(this.pool, descriptor))) !== 0;
    if (isPaused) this.addPacket(descriptor);
    return isPaused;
  }

  private classify(envelope: Envelope | null): number {
    this.envelope = envelope;
    this.priority = this.rule.priorityOf(envelope);
    return this.priority;
  }

  private addAnother(sender: Sender, priority: number): void {
    if (this.sole !== null) this.sendersAt(highestOf(this.senderMask)).push(this.sole);
    this.sole = null;
    this.sendersAt(priority).push(sender);
  }

  private sendersAt(priority: number): Fifo<Sender> {
    this.senders[priority] ??= new Fifo();
    return this.senders[priority];
  }

  private takeSender(readyMask: number): Sender {
    const priority = this.scheduler.choose(readyMask);
    const senders = this.senders[priority] as Fifo<Sender>;
    if (senders.length === 1) this.senderMask &= ~(1 << priority);
    return senders.shift() as Sender;
  }
}
