import { checkWhole } from '../core/checks.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import { type Envelope, isIp } from '../wire/framing.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import { Account } from './buffer.ts';
import { PacketQueue } from './packet-queue.ts';

export const PRIORITIES = 8;
export const ALL_PRIORITIES: readonly number[] = [0, 1, 2, 3, 4, 5, 6, 7];
const DSCPS = 64;

/** One bit for each priority in the list. `name` is the setting to blame for a bad one. */
export function maskOf(name: string, priorities: readonly number[]): number {
  for (const priority of priorities) checkWhole(`A priority in ${name}`, priority, 0, PRIORITIES - 1);
  return priorities.reduce((mask, priority) => mask | (1 << priority), 0);
}

/** The highest priority in a mask that is not empty. */
export function highestOf(mask: number): number {
  return 31 - Math.clz32(mask);
}

export interface TrustSpec {
  /** Which field gives a frame its priority: the IP header's DSCP, or the VLAN tag's PCP. */
  trust: 'dscp' | 'pcp';
  /** Exceptions to the rule that a DSCP's top three bits are its priority. */
  dscpToPriority?: Readonly<Record<number, number>>;
}

/** Gives each frame one of the eight priorities. Without a spec, they all have priority 0. */
export class Classifier {
  declare readonly trust: TrustSpec['trust'] | null;
  declare private readonly trustsDscp: boolean;
  declare readonly byDscp: readonly number[];

  constructor(spec?: TrustSpec) {
    this.trust = spec?.trust ?? null;
    this.trustsDscp = this.trust === 'dscp';
    const byDscp = Array.from({ length: DSCPS }, (_, dscp) => dscp >> 3);
    for (const [dscp, priority] of Object.entries(spec?.dscpToPriority ?? {})) {
      checkWhole('A DSCP in dscpToPriority', Number(dscp), 0, DSCPS - 1);
      checkWhole(`The priority of DSCP ${dscp}`, priority, 0, PRIORITIES - 1);
      byDscp[Number(dscp)] = priority;
    }
    this.byDscp = byDscp;
  }

  /** `priorityOf`, for a packet. */
  classify(pool: PacketPool, descriptor: Descriptor): number {
    const ipClass = pool.descriptors.ipClass(descriptor);
    return ipClass >= 0 && this.trustsDscp
      ? (this.byDscp[ipClass >> 2] as number)
      : this.classifyByTag(pool, descriptor);
  }

  /** A frame that is not IP has no DSCP, and falls back on its tag. */
  priorityOf(envelope: Envelope | null): number {
    if (this.trust === null || envelope === null) return 0;
    if (this.trustsDscp && isIp(envelope)) return this.byDscp[envelope.trafficClass >> 2] as number;
    return envelope.vlan?.priority ?? 0;
  }

  private classifyByTag(pool: PacketPool, descriptor: Descriptor): number {
    return this.trust === null ? 0 : this.priorityOf(pool.packetOf(descriptor).envelope);
  }
}

/**
 * What one port has done with one priority. Pause frames are not among its packets. In a switch this is also the
 * priority's output queue, so that a packet finds the queue and its counters in the same cache lines.
 */
export class PriorityCounters extends PacketQueue {
  /** In a switch: the space of the packets that came in by this port. */
  readonly account = new Account(null);
  readonly priority: number = 0;
  sentPackets = 0;
  sentBytes = 0;
  /** The longest that its queue has been. */
  peakQueueBytes = 0;
  receivedPackets = 0;
  receivedBytes = 0;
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

  constructor(pool: PacketPool, priority: number) {
    super(pool);
    this.priority = priority;
  }

  countSent(frameBytes: number): void {
    this.sentPackets++;
    this.sentBytes += frameBytes;
  }

  countReceived(frameBytes: number): void {
    this.receivedPackets++;
    this.receivedBytes += frameBytes;
  }
}

export type PriorityCounter = Exclude<
  keyof PriorityCounters,
  keyof PacketQueue | 'account' | 'priority' | `count${string}`
>;
