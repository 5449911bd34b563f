import type { Handler, Simulation } from '../core/simulation.ts';
import { psPerByte } from '../core/time.ts';
import type { AddressSpace } from './memory.ts';
import type { ReadAhead, ReadAheadOwner } from './read-ahead.ts';

export interface DmaSpec {
  /** In each direction. */
  rateBps: number;
  /** A round trip: the request goes to memory and the data comes back. */
  readLatencyPs: number;
  /** One way. A CPU's write to a doorbell takes as long in the other direction. */
  writeLatencyPs: number;
}

export interface Span {
  readonly addr: number;
  readonly length: number;
}

/** A span of a memory region. Its address means something only with the key, which is one or the other. */
export interface KeyedSpan extends Span {
  readonly lkey?: number;
  readonly rkey?: number;
}

/**
 * Calls `visit` for each piece of the `length` bytes that start `offset` into the concatenation of `spans`. The piece
 * lies at `addr`, and is bytes `from` up to `to` of them.
 */
export function forEachPiece<S extends Span>(
  spans: readonly S[],
  offset: number,
  length: number,
  visit: (addr: number, from: number, to: number, span: S) => void,
): void {
  let start = -offset;
  for (const span of spans) {
    const from = Math.max(0, start);
    const to = Math.min(length, start + span.length);
    if (from < to) visit(span.addr + from - start, from, to, span);
    start += span.length;
  }
}

export function gather(memory: AddressSpace, spans: readonly Span[], offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  forEachPiece(spans, offset, length, (addr, from, to) => memory.read(addr, bytes.subarray(from, to)));
  return bytes;
}

/**
 * A device's way to memory: one channel in each direction, on which writes land in the order they were issued. Its
 * rate and latencies are fixed. `PcieDma` puts a real bus in its place, and uses the causes that this one ignores.
 */
export class Dma {
  declare readonly spec: DmaSpec;
  declare readonly memory: AddressSpace;
  /** When the read channel can carry more. */
  readsFreeAtPs = 0;
  /** Whether it reads ahead of the senders, and can be `full`. */
  readonly isOnBus: boolean = false;
  /** Whether so many writes are on their way that the device should take no more arrivals. */
  full = false;
  /** Called when it stops being `full`. */
  onRoom: (() => void) | null = null;
  declare protected readonly sim: Simulation;
  declare private readonly psPerByte: number;
  private writesFreeAtPs = 0;

  constructor(sim: Simulation, memory: AddressSpace, spec: DmaSpec) {
    this.sim = sim;
    this.memory = memory;
    this.spec = spec;
    this.psPerByte = psPerByte(spec.rateBps);
  }

  /** When the first bytes of a read asked for now can be in the device. A read does not pass earlier writes. */
  get readReadyAtPs(): number {
    const { readLatencyPs, writeLatencyPs } = this.spec;
    const { nowPs } = this.sim;
    const afterWritesPs = this.writesFreeAtPs + Math.max(readLatencyPs, writeLatencyPs + 1);
    return Math.max(nowPs + readLatencyPs, afterWritesPs);
  }

  /** What one sender reads its payloads through. Null if `read` will do. */
  readAhead<Item>(_owner: ReadAheadOwner<Item>): ReadAhead<Item> | null {
    return null;
  }

  /**
   * Takes the next bytes of a streaming read, whose latency the caller has already waited out. Without `spans`, the
   * bytes take their time and have no contents.
   */
  read(spans: readonly Span[] | null, offset: number, length: number): Uint8Array | null {
    this.readsFreeAtPs = Math.max(this.sim.nowPs, this.readsFreeAtPs) + Math.round(length * this.psPerByte);
    return spans === null ? null : gather(this.memory, spans, offset, length);
  }

  write(spans: readonly KeyedSpan[], offset: number, length: number, bytes: Uint8Array | null, _cause?: number): void {
    this.claimWrite(length);
    if (bytes !== null) this.scatterAt(this.landsAtPs, spans, offset, bytes);
  }

  /** Writes a record of `length` bytes, such as a completion, and calls `handler` when software can see it. */
  notify<Target, Argument>(
    length: number,
    handler: Handler<Target, Argument>,
    target: Target,
    argument: Argument,
    _cause?: number,
  ): void {
    this.claimWrite(length);
    this.sim.schedule(this.landsAtPs, handler, target, argument);
  }

  /** Has `change` alter a word where it lies, in its turn among the writes. */
  modify(word: KeyedSpan, change: (memory: AddressSpace, addr: number) => void, _cause: number): void {
    this.notify(word.length, change, this.memory, word.addr);
  }

  private claimWrite(length: number): void {
    this.writesFreeAtPs = Math.max(this.sim.nowPs, this.writesFreeAtPs) + Math.round(length * this.psPerByte);
  }

  /** When the last write claimed reaches memory. */
  private get landsAtPs(): number {
    return this.writesFreeAtPs + this.spec.writeLatencyPs;
  }

  private scatterAt(timePs: number, spans: readonly Span[], offset: number, bytes: Uint8Array): void {
    this.sim.at(timePs, () =>
      forEachPiece(spans, offset, bytes.length, (addr, from, to) => this.memory.write(addr, bytes.subarray(from, to))),
    );
  }
}
