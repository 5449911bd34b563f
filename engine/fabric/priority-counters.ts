import type { Descriptor } from '../wire/descriptors.ts';
import type { Packet } from '../wire/packet.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import { Account } from './account.ts';
import { ACCOUNT, QUEUE, type Registers } from './registers.ts';

const { RECEIVED_PACKETS, RECEIVED_BYTES } = ACCOUNT;
const { SENT_PACKETS, SENT_BYTES, QUEUE_BYTES, PEAK_QUEUE_BYTES, HEAD, TAIL } = QUEUE;
const NONE = 0;

/**
 * What one port has done with one priority. Pause frames are not among its packets. In a switch this is also the
 * priority's output queue: first in, first out.
 */
export class PriorityCounters {
  /** The packets and bytes that the fast path has not counted. */
  private packetsOut = 0;
  private bytesOut = 0;
  private packetsIn = 0;
  private bytesIn = 0;
  declare readonly priority: number;
  /** Its queue's row in the registers. */
  declare readonly row: number;
  /** In a switch: the space of the packets that came in by this port. */
  declare readonly account: Account;
  declare private readonly registers: Registers;
  declare private readonly pool: PacketPool;
  /** Lossless packets that came in by this port, and found its headroom full. */
  ingressDiscards = 0;
  /** Packets that should have left by this port, and were refused by its queue. */
  egressDiscards = 0;
  egressDiscardBytes = 0;
  /** Packets that its queue marked as having met congestion. */
  marked = 0;
  /** PFC frames that ask for a pause, refreshes included. Those that end one do not count. */
  pausesSent = 0;
  pausesReceived = 0;
  /** How long its peer has kept it from sending, over the pauses that have ended. */
  pausedPs = 0;
  pausesEnded = 0;
  /** How long it has kept its peer from sending, over the pauses that have ended. */
  askedPs = 0;

  constructor(registers: Registers, pool: PacketPool, priority: number) {
    this.priority = priority;
    this.row = registers.addRow();
    this.account = new Account(null, registers);
    this.registers = registers;
    this.pool = pool;
  }

  get sentPackets(): number {
    return this.packetsOut + this.cell(SENT_PACKETS);
  }

  get sentBytes(): number {
    return this.bytesOut + this.cell(SENT_BYTES);
  }

  get receivedPackets(): number {
    return this.packetsIn + (this.registers.cells[this.account.row | RECEIVED_PACKETS] as number);
  }

  get receivedBytes(): number {
    return this.bytesIn + (this.registers.cells[this.account.row | RECEIVED_BYTES] as number);
  }

  /** What waits in its queue. */
  get bytes(): number {
    return this.cell(QUEUE_BYTES);
  }

  /** The longest that its queue has been. */
  get peakQueueBytes(): number {
    return this.cell(PEAK_QUEUE_BYTES);
  }

  /** The peak starts again from what waits now. */
  restartPeak(): void {
    this.registers.cells[this.row | PEAK_QUEUE_BYTES] = this.bytes;
  }

  countSent(bytes: number, packets = 1): void {
    this.packetsOut += packets;
    this.bytesOut += bytes;
  }

  countReceived(bytes: number, packets = 1): void {
    this.packetsIn += packets;
    this.bytesIn += bytes;
  }

  hasPackets(): boolean {
    return this.cell(HEAD) !== NONE;
  }

  append(descriptor: Descriptor): void {
    this.registers.append(this.pool.descriptors, this.row, descriptor, this.pool.descriptors.frameBytes(descriptor));
  }

  /** The queue must not be empty. */
  shift(): Descriptor {
    const head = this.cell(HEAD) | 0;
    this.registers.remove(this.pool.descriptors, this.row, head);
    return head;
  }

  *[Symbol.iterator](): Generator<Packet> {
    const { pool } = this;
    for (let at = this.cell(HEAD); at !== NONE; at = at === this.cell(TAIL) ? NONE : pool.descriptors.next(at)) {
      yield pool.packetOf(at);
    }
  }

  private cell(name: number): number {
    return this.registers.cells[this.row | name] as number;
  }
}

export type PriorityCounter = Exclude<
  { [Name in keyof PriorityCounters]: PriorityCounters[Name] extends number ? Name : never }[keyof PriorityCounters],
  'priority' | 'row' | 'bytes'
>;
