import type { CongestionSpec } from '../congestion/controller.ts';
import type { CongestionCounters } from '../congestion/counters.ts';
import type { Network, Node } from '../fabric/network.ts';
import type { Dma } from '../server/dma.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import type { Envelope } from '../wire/framing.ts';
import type { Packet } from '../wire/packet.ts';
import type { AtomicUnit } from './atomic-unit.ts';
import type { Counters } from './counters.ts';

/** The choices that the standard leaves to a NIC's designer. */
export interface TransportSpec {
  /** Within a long message, one packet in this many asks for an ACK. */
  ackEvery: number;
  /** How RC recovers from loss. The two ends of a connection need not agree. */
  recovery: 'go-back-n' | 'selective-repeat';
  /** Under selective repeat: the most packets in flight on one QP, and so the most that a responder must keep. */
  selectiveWindowPackets: number;
  /**
   * For a fabric that reorders. Each packet of an RC WRITE says where it belongs, and is placed as it arrives. A gap
   * counts as loss only once it has lasted `patiencePs`, and is then repaired by selective repeat, whatever `recovery` says.
   */
  outOfOrder?: { patiencePs: number };
  /** For RC and UC. Without it, every queue pair sends at line rate, and marks and CNPs are only counted. */
  congestion?: CongestionSpec;
  /** Where a model to be matched does not use RoCE's sizes. Captures still show RoCE's headers. */
  sizes?: PacketSizes;
}

export function isSelective({ recovery, outOfOrder }: TransportSpec): boolean {
  return recovery === 'selective-repeat' || outOfOrder !== undefined;
}

export interface PacketSizes {
  /** In place of a connection's path MTU. */
  payloadBytes: number;
  /** What a frame adds to its payload. */
  overheadBytes: number;
  /** A frame without a payload. */
  ackBytes: number;
}

/** Something that takes turns on a NIC's port. */
export interface Sender {
  /** Whether it is waiting for a turn. Only the NIC sets this. */
  queued: boolean;
  /** That of its next packet, which gives the priority at which it waits. Without one it waits at priority 0. */
  readonly envelope?: Envelope | null;
  /** Null gives up the turn, and later ones until the sender calls `wake`. */
  nextPacket(): Packet | null;
  /** The same, from a sender whose packets may be folded. Zero stands for null. */
  takeNext?(): Descriptor;
}

/** What a transport needs from the NIC below it. */
export interface Adapter extends Node {
  readonly network: Network;
  readonly dma: Dma;
  readonly spec: TransportSpec;
  readonly atomics: AtomicUnit;
  readonly counters: Counters;
  readonly congestionCounters: CongestionCounters;
  /** Datagrams dropped for a wrong Q_Key: `qkey_viol_cntr`, of `ibv_query_port`. */
  qkeyViolations: number;
  /** Whether a sender that woke now would be asked for a packet at once. */
  readonly isListening: boolean;
  wake(sender: Sender): void;
  /** Sends a packet ahead of all data, as for an ACK. */
  sendFirst(packet: Packet): void;
  /** The same, for a packet that may be folded. */
  sendAhead(descriptor: Descriptor): void;
}
