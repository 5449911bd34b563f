import { NO_EVENT } from '../core/trace.ts';
import type { Descriptor, Descriptors } from './descriptors.ts';
import { type Envelope, isIp } from './framing.ts';
import type { Opcode } from './opcodes.ts';
import type { PacketKind } from './packet-kind.ts';
import type { TcpFields } from './tcp.ts';
import type { Telemetry } from './telemetry.ts';

/** The destination of a packet that no switch can deliver. */
export const NOWHERE = -1;

/** The `quanta` of every packet but a PFC frame. */
export const NOT_PFC = -1;

/** The `stampPs` of a packet that carries no time. */
export const UNSTAMPED = -1;

/** Where the simulator notes why a requester's packet, or the reply to it, was last lost. No protocol reads it. */
export interface Witness {
  lastLoss: string | null;
}

const NOT_IP = -1;

/** The fields of the extension headers that few packets carry. */
export class Extensions {
  /** The RETH. */
  remoteAddr = 0;
  rkey = 0;
  dmaBytes = 0;
  immediate = 0;
  /** The DETH. */
  qkey = 0;
  srcQp = 0;
  /** The AtomicETH, with `remoteAddr` and `rkey`. */
  swapOrAdd = 0n;
  compare = 0n;
  /** The AtomicAckETH. */
  original = 0n;
}

/**
 * Every packet has this one shape. Whoever ends a packet's journey returns it to the pool. What links and switches use
 * is kept in its descriptor, so that as a rule only its sender and its receiver touch the object.
 */
export class Packet {
  declare readonly descriptors: Descriptors;
  /** Only the pool changes it. */
  descriptor: Descriptor = 0;
  kind: PacketKind = 'send';
  private outerHeaders: Envelope | null = null;
  payloadBytes = 0;
  /** Null for traffic that has a size and no contents. */
  payload: Uint8Array | null = null;
  /** A frame that was built byte by byte, less its FCS. Captures show it in place of the fields below. */
  raw: Uint8Array | null = null;
  /** The virtual lane of the InfiniBand link that it is on, or last crossed. */
  vl = 0;
  private pauseQuanta = NOT_PFC;

  /** Null unless this is RoCE. The fields below count only where the opcode's headers carry them. */
  opcode: Opcode | null = null;
  destQp = 0;
  psn = 0;
  ackRequest = false;
  solicited = false;
  /** On an ACK, this echoes a mark. */
  becn = false;
  syndrome = 0;
  msn = 0;
  private extensionFields: Extensions | null = null;
  /** For congestion control, and not encoded: a request collects these two, and its ACK brings them back. */
  stampPs = UNSTAMPED;
  private reports: Telemetry | null = null;

  /** Null unless this is TCP. */
  tcp: TcpFields | null = null;
  /** The payload is a whole ICMP message. It has no ports, and views draw it as they do UDP. */
  icmp = false;

  /** The rest is not on the wire. This is the trace event that the packet's next one will name as its cause. */
  event = NO_EVENT;
  retransmission = false;
  /** Damaged inside a switch, which gave it a good frame check sequence: only an end-to-end check can tell. */
  corrupt = false;
  /** Its network-layer address is not that of `dst`, which drops it. */
  stray = false;
  /** For a NAK, a stray, or a packet to NOWHERE: the reason in plain words. */
  why: string | null = null;
  witness: Witness | null = null;
  /** While it is in the pool. */
  nextFree: Packet | null = null;

  constructor(descriptors: Descriptors, descriptor: Descriptor) {
    this.descriptors = descriptors;
    this.descriptor = descriptor;
  }

  get frameBytes(): number {
    return this.descriptors.frameBytes(this.descriptor);
  }

  set frameBytes(frameBytes: number) {
    this.descriptors.setFrameBytes(this.descriptor, frameBytes);
  }

  /** Switches forward on node ids, which stand for the addresses in the envelope. */
  get dst(): number {
    return this.descriptors.dst(this.descriptor);
  }

  set dst(dst: number) {
    this.descriptors.setDst(this.descriptor, dst);
  }

  get src(): number {
    return this.descriptors.src(this.descriptor);
  }

  set src(src: number) {
    this.descriptors.setSrc(this.descriptor, src);
  }

  get srcPort(): number {
    return this.descriptors.ports(this.descriptor) >>> 16;
  }

  set srcPort(srcPort: number) {
    this.descriptors.setPorts(this.descriptor, srcPort, this.dstPort);
  }

  get dstPort(): number {
    return this.descriptors.ports(this.descriptor) & 0xffff;
  }

  set dstPort(dstPort: number) {
    this.descriptors.setPorts(this.descriptor, this.srcPort, dstPort);
  }

  /** On Ethernet: the priority that the switch or receive buffer which holds it has given it, or the one that a PFC frame is about. */
  get priority(): number {
    return this.descriptors.priority(this.descriptor);
  }

  set priority(priority: number) {
    this.descriptors.setArrival(this.descriptor, this.ingress, priority);
  }

  /** Inside a switch: the port by which it came, which is charged for its space. */
  get ingress(): number {
    return this.descriptors.ingress(this.descriptor);
  }

  set ingress(ingress: number) {
    this.descriptors.setArrival(this.descriptor, ingress, this.priority);
  }

  /** A switch has set its ECN field to "congestion experienced". The envelope keeps what the sender wrote. */
  get marked(): boolean {
    return this.descriptors.isMarked(this.descriptor);
  }

  set marked(marked: boolean) {
    this.descriptors.setMarked(this.descriptor, marked);
  }

  /** A PFC frame's pause time. Zero ends a pause. */
  get quanta(): number {
    return this.pauseQuanta;
  }

  set quanta(quanta: number) {
    this.pauseQuanta = quanta;
    this.descriptors.setPfc(this.descriptor, quanta !== NOT_PFC);
  }

  get telemetry(): Telemetry | null {
    return this.reports;
  }

  set telemetry(telemetry: Telemetry | null) {
    this.reports = telemetry;
    this.descriptors.setTelemetry(this.descriptor, telemetry !== null);
  }

  get envelope(): Envelope | null {
    return this.outerHeaders;
  }

  set envelope(envelope: Envelope | null) {
    this.outerHeaders = envelope;
    this.descriptors.setIpClass(this.descriptor, envelope !== null && isIp(envelope) ? envelope.trafficClass : NOT_IP);
  }

  get extensions(): Extensions {
    this.extensionFields ??= new Extensions();
    return this.extensionFields;
  }

  /** Forgets what a sender may leave unset. */
  clear(): void {
    this.descriptors.clearFlags(this.descriptor);
    this.pauseQuanta = NOT_PFC;
    this.payload = null;
    this.raw = null;
    this.opcode = null;
    this.solicited = false;
    this.becn = false;
    this.stampPs = UNSTAMPED;
    this.reports = null;
    this.tcp = null;
    this.icmp = false;
    this.event = NO_EVENT;
    this.retransmission = false;
    this.corrupt = false;
    this.stray = false;
    this.why = null;
    this.witness = null;
  }
}
