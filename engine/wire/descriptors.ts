import { mix } from '../core/hash.ts';
import type { Stencil } from './stencil.ts';

/** The place of one packet's words among `Descriptors`. Zero is no packet. */
export type Descriptor = number;

const NEXT = 0;
const FRAME_BYTES = 1;
const FLAGS = 2;
const SUBJECT = 3;
const DST = 4;
const SRC = 5;
const UDP_PORTS = 6;
/** A folded packet's PSN, or a whole one's `hint`. */
const PSN = 7;
const WORDS = 8;

/** The parts of the flags. */
const PRIORITY = 7;
const MARKED = 8;
const PFC = 16;
const TELEMETRY = 32;
const INGRESS_SHIFT = 6;
const INGRESS = 0x1ffff << INGRESS_SHIFT;
const IP_CLASS_SHIFT = 23;
const ECN = 3 << IP_CLASS_SHIFT;
const IP_CLASS = -1 << IP_CLASS_SHIFT;

/**
 * The few fields of each packet that links and switches use. A real switch leaves a packet in memory and moves only a
 * short descriptor through its queues. So does this one, for the same reason: descriptors fit in a processor's cache,
 * and packets do not. `Packet` says what each field means, and reads it from here.
 */
export class Descriptors {
  words = new Int32Array(16 * WORDS);
  private free: Descriptor = 0;
  private unused: Descriptor = WORDS;

  /** For the packet with this number in the pool. */
  take(subject: number): Descriptor {
    const descriptor = this.free === 0 ? this.add() : this.free;
    const { words } = this;
    this.free = words[descriptor | NEXT] as number;
    words[descriptor | FLAGS] = IP_CLASS;
    words[descriptor | SUBJECT] = subject;
    return descriptor;
  }

  /** For a folded packet. `flag` is a request's AckReq bit, or an ACK's BECN. */
  takeFolded(stencil: Stencil, psn: number, flag: boolean): Descriptor {
    const descriptor = this.free === 0 ? this.add() : this.free;
    const { words } = this;
    this.free = words[descriptor] as number;
    words[descriptor | FRAME_BYTES] = stencil.frameBytes;
    words[descriptor | FLAGS] = stencil.ipClass << IP_CLASS_SHIFT;
    words[descriptor | DST] = stencil.dst;
    words[descriptor | SRC] = stencil.src;
    words[descriptor | UDP_PORTS] = stencil.ports;
    words[descriptor | SUBJECT] = ~stencil.place;
    words[descriptor | PSN] = (psn << 8) | (flag ? 1 : 0);
    return descriptor;
  }

  release(descriptor: Descriptor): void {
    this.words[descriptor] = this.free;
    this.free = descriptor;
  }

  /** The pool's number for what it describes. */
  subject(descriptor: Descriptor): number {
    return this.words[descriptor | SUBJECT] as number;
  }

  setSubject(descriptor: Descriptor, subject: number): void {
    this.words[descriptor | SUBJECT] = subject;
  }

  foldedPsn(descriptor: Descriptor): number {
    return (this.words[descriptor | PSN] as number) >>> 8;
  }

  foldedFlag(descriptor: Descriptor): boolean {
    return ((this.words[descriptor | PSN] as number) & 1) !== 0;
  }

  /** A number that the switch in which a whole packet waits may keep here. It may be a leftover. */
  hint(descriptor: Descriptor): number {
    return this.words[descriptor | PSN] as number;
  }

  setHint(descriptor: Descriptor, hint: number): void {
    this.words[descriptor | PSN] = hint;
  }

  /** The one behind it in its queue. */
  next(descriptor: Descriptor): Descriptor {
    return this.words[descriptor | NEXT] as number;
  }

  setNext(descriptor: Descriptor, next: Descriptor): void {
    this.words[descriptor | NEXT] = next;
  }

  frameBytes(descriptor: Descriptor): number {
    return this.words[descriptor | FRAME_BYTES] as number;
  }

  setFrameBytes(descriptor: Descriptor, frameBytes: number): void {
    this.words[descriptor | FRAME_BYTES] = frameBytes;
  }

  dst(descriptor: Descriptor): number {
    return this.words[descriptor | DST] as number;
  }

  setDst(descriptor: Descriptor, dst: number): void {
    this.words[descriptor | DST] = dst;
  }

  src(descriptor: Descriptor): number {
    return this.words[descriptor | SRC] as number;
  }

  setSrc(descriptor: Descriptor, src: number): void {
    this.words[descriptor | SRC] = src;
  }

  /** The source port in the upper half, and the destination port in the lower. */
  ports(descriptor: Descriptor): number {
    return this.words[descriptor | UDP_PORTS] as number;
  }

  setPorts(descriptor: Descriptor, srcPort: number, dstPort: number): void {
    this.words[descriptor | UDP_PORTS] = (srcPort << 16) | dstPort;
  }

  /** The same for every packet of a flow. Each switch has its own salt, or every tier would make the same choice. */
  flowHash(descriptor: Descriptor, salt: number): number {
    return mix(mix(salt ^ (this.src(descriptor) << 16) ^ this.dst(descriptor)) ^ this.ports(descriptor)) >>> 2;
  }

  /** The IP header's DSCP and ECN, or -1 for a frame that is not IP. */
  ipClass(descriptor: Descriptor): number {
    return (this.words[descriptor | FLAGS] as number) >> IP_CLASS_SHIFT;
  }

  setIpClass(descriptor: Descriptor, ipClass: number): void {
    this.setFlags(descriptor, IP_CLASS, ipClass << IP_CLASS_SHIFT);
  }

  ingress(descriptor: Descriptor): number {
    return ((this.words[descriptor | FLAGS] as number) & INGRESS) >> INGRESS_SHIFT;
  }

  priority(descriptor: Descriptor): number {
    return (this.words[descriptor | FLAGS] as number) & PRIORITY;
  }

  setArrival(descriptor: Descriptor, ingress: number, priority: number): void {
    this.setFlags(descriptor, INGRESS | PRIORITY, (ingress << INGRESS_SHIFT) | priority);
  }

  isMarked(descriptor: Descriptor): boolean {
    return ((this.words[descriptor | FLAGS] as number) & MARKED) !== 0;
  }

  /** Whether it is IP, its sender has set an ECN bit, and no switch has marked it yet. */
  isMarkable(descriptor: Descriptor): boolean {
    const flags = this.words[descriptor | FLAGS] as number;
    return flags >= 0 && (flags & ECN) !== 0 && (flags & MARKED) === 0;
  }

  setMarked(descriptor: Descriptor, marked: boolean): void {
    this.setFlags(descriptor, MARKED, marked ? MARKED : 0);
  }

  isPfc(descriptor: Descriptor): boolean {
    return ((this.words[descriptor | FLAGS] as number) & PFC) !== 0;
  }

  setPfc(descriptor: Descriptor, isPfc: boolean): void {
    this.setFlags(descriptor, PFC, isPfc ? PFC : 0);
  }

  hasTelemetry(descriptor: Descriptor): boolean {
    return ((this.words[descriptor | FLAGS] as number) & TELEMETRY) !== 0;
  }

  setTelemetry(descriptor: Descriptor, hasTelemetry: boolean): void {
    this.setFlags(descriptor, TELEMETRY, hasTelemetry ? TELEMETRY : 0);
  }

  clearFlags(descriptor: Descriptor): void {
    (this.words[descriptor | FLAGS] as number) &= ~(MARKED | PFC | TELEMETRY);
  }

  private setFlags(descriptor: Descriptor, mask: number, flags: number): void {
    const { words } = this;
    words[descriptor | FLAGS] = ((words[descriptor | FLAGS] as number) & ~mask) | flags;
  }

  private add(): Descriptor {
    if (this.unused === this.words.length) {
      const words = new Int32Array(2 * this.unused);
      words.set(this.words);
      this.words = words;
    }
    this.unused += WORDS;
    return this.unused - WORDS;
  }
}
