import { checkWhole } from '../core/checks.ts';
import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import { type Envelope, isIp } from '../wire/framing.ts';
import type { PacketPool } from '../wire/packet-pool.ts';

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
    const priority = this.classifyIfPlain(pool.descriptors, descriptor);
    return priority >= 0 ? priority : this.classifyByTag(pool, descriptor);
  }

  /** The same, or -1 if the descriptor cannot tell. */
  classifyIfPlain(descriptors: Descriptors, descriptor: Descriptor): number {
    const ipClass = descriptors.ipClass(descriptor);
    if (ipClass >= 0 && this.trustsDscp) return this.byDscp[ipClass >> 2] as number;
    return this.trust === null ? 0 : -1;
  }

  /** A frame that is not IP has no DSCP, and falls back on its tag. */
  priorityOf(envelope: Envelope | null): number {
    if (this.trust === null || envelope === null) return 0;
    if (this.trustsDscp && isIp(envelope)) return this.byDscp[envelope.trafficClass >> 2] as number;
    return envelope.vlan?.priority ?? 0;
  }

  private classifyByTag(pool: PacketPool, descriptor: Descriptor): number {
    return this.priorityOf(pool.packetOf(descriptor).envelope);
  }
}
