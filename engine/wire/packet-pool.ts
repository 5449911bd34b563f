import { type Descriptor, Descriptors } from './descriptors.ts';
import { Packet } from './packet.ts';
import type { Stencil } from './stencil.ts';

const UNLISTED = -1;

/** Makes the packets of one network, and keeps those that have been released for use again. */
export class PacketPool {
  /** Packets taken and not yet returned, folded or not. */
  inUse = 0;
  readonly descriptors = new Descriptors();
  private free: Packet | null = null;
  /** A descriptor's subject is a place in one of these: a packet's, or the complement of a stencil's. */
  private readonly packets: Packet[] = [];
  private readonly stencils: (Stencil | null)[] = [];
  private readonly freeStencilPlaces: number[] = [];
  /** How many places there may be before those of stencils without packets are taken back. */
  private sweepAt = 64;
  /** Hears that a stencil has been given a place, which another may have had. */
  onPlaceTaken: ((place: number) => void) | null = null;

  /** Header fields hold leftovers: the sender sets every one that its packet carries. */
  take(): Packet {
    const packet = this.free === null ? this.make() : this.free;
    this.free = packet.nextFree;
    this.inUse++;
    return packet;
  }

  /** A folded packet. `psn` may run past 24 bits, and `flag` is a request's AckReq bit, or an ACK's BECN. */
  takeFolded(stencil: Stencil, psn: number, flag: boolean): Descriptor {
    if (stencil.place === UNLISTED) stencil.place = this.placeFor(stencil);
    stencil.folded++;
    this.inUse++;
    return this.descriptors.takeFolded(stencil, psn, flag);
  }

  releaseFolded(descriptor: Descriptor, stencil: Stencil): void {
    stencil.folded--;
    this.inUse--;
    this.descriptors.release(descriptor);
  }

  release(packet: Packet): void {
    packet.clear();
    packet.nextFree = this.free;
    this.free = packet;
    this.inUse--;
  }

  /** A place that stands for the stencil for as long as it has packets. A stencil may have several. */
  placeFor(stencil: Stencil): number {
    if (this.freeStencilPlaces.length === 0 && this.stencils.length >= this.sweepAt) this.sweep();
    const place = this.freeStencilPlaces.pop() ?? this.stencils.length;
    this.stencils[place] = stencil;
    this.onPlaceTaken?.(place);
    return place;
  }

  /** A folded packet is unfolded, for good. */
  packetOf(descriptor: Descriptor): Packet {
    const subject = this.descriptors.subject(descriptor);
    return subject >= 0 ? (this.packets[subject] as Packet) : this.unfold(descriptor, ~subject);
  }

  /** Null unless the packet is folded. */
  stencilOf(descriptor: Descriptor): Stencil | null {
    const subject = this.descriptors.subject(descriptor);
    return subject < 0 ? (this.stencils[~subject] as Stencil) : null;
  }

  /** Takes a spare object, which gives up its own descriptor for the folded packet's. */
  private unfold(descriptor: Descriptor, place: number): Packet {
    const { descriptors } = this;
    const stencil = this.stencils[place] as Stencil;
    const packet = this.take();
    descriptors.setSubject(descriptor, descriptors.subject(packet.descriptor));
    this.releaseFolded(packet.descriptor, stencil);
    packet.descriptor = descriptor;
    stencil.print(packet);
    packet.psn = descriptors.foldedPsn(descriptor);
    packet.ackRequest = !stencil.isAck && descriptors.foldedFlag(descriptor);
    packet.becn = stencil.isAck && descriptors.foldedFlag(descriptor);
    return packet;
  }

  private sweep(): void {
    const { stencils, freeStencilPlaces } = this;
    for (const [place, stencil] of stencils.entries()) {
      if (stencil === null || stencil.folded > 0) continue;
      stencil.place = UNLISTED;
      stencils[place] = null;
      freeStencilPlaces.push(place);
    }
    this.sweepAt = Math.max(this.sweepAt, 2 * (stencils.length - freeStencilPlaces.length));
  }

  private make(): Packet {
    const packet = new Packet(this.descriptors, this.descriptors.take(this.packets.length));
    this.packets.push(packet);
    return packet;
  }
}
