import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import type { Packet } from '../wire/packet.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import type { Feeder } from './transceiver.ts';

const NONE = 0;

/** First in, first out, linked through the packets' descriptors. */
export class PacketQueue implements Feeder {
  bytes = 0;
  /** Zero while it is empty. */
  head: Descriptor = NONE;
  private tail: Descriptor = NONE;
  declare private readonly descriptors: Descriptors;
  declare private readonly pool: PacketPool;

  constructor(pool: PacketPool) {
    this.descriptors = pool.descriptors;
    this.pool = pool;
  }

  get first(): Packet | null {
    return this.head === NONE ? null : this.pool.packetOf(this.head);
  }

  hasPackets(): boolean {
    return this.head !== NONE;
  }

  append(descriptor: Descriptor): void {
    const { descriptors, tail } = this;
    if (tail === NONE) this.head = descriptor;
    else descriptors.setNext(tail, descriptor);
    this.tail = descriptor;
    this.bytes += descriptors.frameBytes(descriptor);
  }

  /** The queue must not be empty. */
  shift(): Descriptor {
    const { descriptors, head } = this;
    const next = descriptors.next(head);
    this.bytes -= descriptors.frameBytes(head);
    if (head === this.tail) this.head = this.tail = NONE;
    else this.head = next;
    return head;
  }

  takeNext(): Descriptor {
    return this.head === NONE ? NONE : this.shift();
  }

  push(packet: Packet): void {
    this.append(packet.descriptor);
  }

  nextPacket(): Packet | null {
    return this.head === NONE ? null : this.pool.packetOf(this.shift());
  }

  *[Symbol.iterator](): Generator<Packet> {
    const { descriptors } = this;
    for (let at = this.head; at !== NONE; at = at === this.tail ? NONE : descriptors.next(at)) {
      yield this.pool.packetOf(at);
    }
  }
}
