import type { Descriptor } from '../../wire/descriptors.ts';
import type { Packet } from '../../wire/packet.ts';
import type { Network } from '../network.ts';
import { PacketQueue } from '../packet-queue.ts';
import type { Feeder } from '../transceiver.ts';
import { Arbiter, BLOCK_BYTES, DATA_VLS } from './arbiter.ts';
import { VL15 } from './smp.ts';

export function blocksOf(packet: Packet): number {
  return Math.ceil(packet.frameBytes / BLOCK_BYTES);
}

/** The switch or adapter whose packets wait in a port's lanes. */
export interface LaneOwner {
  /** Adds whatever packets it has ready. The port calls this each time it is kicked, even while the link is busy. */
  fillLanes(): void;
  /** The packet's first bit leaves now, and its last `durationPs` later. */
  departed(packet: Packet, durationPs: number): void;
}

/** The sending side of a port: a queue for each virtual lane, and the credits that the other end has granted it. */
export class Lanes implements Feeder {
  readonly arbiter = new Arbiter();
  /** By VL. */
  readonly queues: PacketQueue[];
  /** By data VL: the blocks known to be free in the other end's buffer. */
  readonly credits: Int32Array;
  /** The time that the link has stood idle with data waiting for credit, as PortXmitWait counts. */
  waitedPs = 0;
  private readonly owner: LaneOwner;
  private readonly clock: { readonly nowPs: number };
  private readonly durationPs: (packet: Packet) => number;
  /** A bit for each lane that has a packet. */
  private occupied = 0;
  private stalledAtPs = -1;

  constructor(owner: LaneOwner, { sim, pool }: Network, bufferBytes: number, durationPs: (packet: Packet) => number) {
    this.owner = owner;
    this.queues = Array.from({ length: VL15 + 1 }, () => new PacketQueue(pool));
    this.clock = sim;
    this.durationPs = durationPs;
    this.credits = new Int32Array(DATA_VLS).fill(Math.floor(bufferBytes / BLOCK_BYTES));
  }

  /** Queues it on the lane `packet.vl`. */
  push(packet: Packet): void {
    (this.queues[packet.vl] as PacketQueue).push(packet);
    this.occupied |= 1 << packet.vl;
  }

  grant(vl: number, blocks: number): void {
    this.credits[vl] = (this.credits[vl] as number) + blocks;
  }

  hasPackets(): boolean {
    return this.occupied !== 0;
  }

  takeNext(): Descriptor {
    const vl = this.occupied & (1 << VL15) ? VL15 : this.arbiter.choose(this.ready());
    if (this.stalledAtPs >= 0) this.waitedPs += this.clock.nowPs - this.stalledAtPs;
    this.stalledAtPs = vl === -1 && this.occupied !== 0 ? this.clock.nowPs : -1;
    if (vl === -1) return 0;

    const queue = this.queues[vl] as PacketQueue;
    const packet = queue.nextPacket() as Packet;
    if (!queue.hasPackets()) this.occupied &= ~(1 << vl);
    if (vl !== VL15) {
      this.grant(vl, -blocksOf(packet));
      this.arbiter.charge(blocksOf(packet));
    }
    this.owner.departed(packet, this.durationPs(packet));
    return packet.descriptor;
  }

  /** A bit for each data lane with credit for the whole of its first packet. */
  private ready(): number {
    let ready = 0;
    for (let vl = 0; this.occupied >> vl !== 0; vl++) {
      const first = (this.queues[vl] as PacketQueue).first;
      if (first !== null && blocksOf(first) <= (this.credits[vl] as number)) ready |= 1 << vl;
    }
    return ready;
  }
}
