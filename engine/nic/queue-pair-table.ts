import type { Descriptor } from '../wire/descriptors.ts';
import type { Packet } from '../wire/packet.ts';
import type { Stencil } from '../wire/stencil.ts';

/** Takes ownership of arriving packets. */
export interface Receiver {
  receive(packet: Packet): void;
  /** Takes a folded packet if it can. If not, it changes nothing, and gets the packet unfolded. */
  receiveFolded?(descriptor: Descriptor, stencil: Stencil): boolean;
  /** A CNP has come for it. Returns whether it has a controller to tell. */
  notify?(cause: number): boolean;
}

const CACHED = 64;

/** A NIC's queue pairs, by number. As in a real one, those in use are found through a small cache. */
export class QueuePairTable {
  /** Pairs of a number and its queue pair. The number's low bits give their place. */
  private readonly cache: (number | Receiver | null)[] = [null, null];
  private readonly all = new Map<number, Receiver>();

  has(number: number): boolean {
    return this.all.has(number);
  }

  get(number: number): Receiver | null {
    const { cache } = this;
    const at = (number << 1) & (cache.length - 1);
    return cache[at] === number ? (cache[at + 1] as Receiver | null) : this.fetch(number, at);
  }

  set(number: number, receiver: Receiver): void {
    this.all.set(number, receiver);
    while (this.cache.length < 2 * Math.min(this.all.size, CACHED)) this.cache.push(...this.cache);
    this.cache.fill(null);
  }

  delete(number: number): void {
    this.all.delete(number);
    this.cache.fill(null);
  }

  private fetch(number: number, at: number): Receiver | null {
    const receiver = this.all.get(number) ?? null;
    this.cache[at] = number;
    this.cache[at + 1] = receiver;
    return receiver;
  }
}
