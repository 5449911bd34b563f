import type { PacketPool } from '../wire/packet-pool.ts';
import { ALL_PRIORITIES } from './priorities.ts';
import { PriorityCounters } from './priority-counters.ts';
import { ACCOUNT, QUEUE, type Registers } from './registers.ts';

/** The part of a `Port` that counts frames, in all and by priority. */
export abstract class CountedPort {
  /** The frames and bytes that the fast path has not counted. */
  private packetsOut = 0;
  private bytesOut = 0;
  private packetsIn = 0;
  private bytesIn = 0;
  /** The priority last asked for, which is nearly always the next as well. */
  private recentPriority = 0;
  declare private recentCounters: PriorityCounters;
  declare protected readonly registers: Registers;
  declare protected readonly pool: PacketPool;
  /** The counters that it has needed so far. Any others would be all zeros. */
  declare readonly prioritiesInUse: PriorityCounters[];
  declare private allCounters: readonly PriorityCounters[] | null;

  constructor(registers: Registers, pool: PacketPool) {
    this.recentCounters = new PriorityCounters(registers, pool, 0);
    this.registers = registers;
    this.pool = pool;
    this.prioritiesInUse = [this.recentCounters];
    this.allCounters = null;
  }

  get sentPackets(): number {
    return this.packetsOut + this.sumOverQueues(QUEUE.SENT_PACKETS);
  }

  get sentBytes(): number {
    return this.bytesOut + this.sumOverQueues(QUEUE.SENT_BYTES);
  }

  get receivedPackets(): number {
    return this.packetsIn + this.sumOverAccounts(ACCOUNT.RECEIVED_PACKETS);
  }

  get receivedBytes(): number {
    return this.bytesIn + this.sumOverAccounts(ACCOUNT.RECEIVED_BYTES);
  }

  /** By priority. They mean nothing on InfiniBand, which has lanes. */
  get priorities(): readonly PriorityCounters[] {
    this.allCounters ??= ALL_PRIORITIES.map((priority) => this.lookUpCounters(priority));
    return this.allCounters;
  }

  /** These two leave the priorities' own counters alone. */
  countSent(bytes: number, packets: number): void {
    this.packetsOut += packets;
    this.bytesOut += bytes;
  }

  countReceived(bytes: number, packets: number): void {
    this.packetsIn += packets;
    this.bytesIn += bytes;
  }

  countersOf(priority: number): PriorityCounters {
    return priority === this.recentPriority ? this.recentCounters : this.lookUpCounters(priority);
  }

  /** `countersOf`, for setting a port up. Kept apart, so that V8 sees how seldom `countersOf` needs it. */
  lookUpCounters(priority: number): PriorityCounters {
    const used = this.prioritiesInUse;
    let at = 0;
    while (at < used.length && (used[at] as PriorityCounters).priority !== priority) at++;
    if (at === used.length) {
      used.push(new PriorityCounters(this.registers, this.pool, priority));
      this.settleFastPath();
    }
    this.recentPriority = priority;
    this.recentCounters = used[at] as PriorityCounters;
    return this.recentCounters;
  }

  /** Tells the fast path what it may do with each priority in use. */
  protected abstract settleFastPath(): void;

  private sumOverQueues(cell: number): number {
    let sum = 0;
    for (const { row } of this.prioritiesInUse) sum += this.registers.cells[row | cell] as number;
    return sum;
  }

  private sumOverAccounts(cell: number): number {
    let sum = 0;
    for (const { account } of this.prioritiesInUse) sum += this.registers.cells[account.row | cell] as number;
    return sum;
  }
}
