import type { Descriptor } from './descriptors.ts';
import type { Envelope } from './framing.ts';
import type { Opcode } from './opcodes.ts';
import type { Packet, Witness } from './packet.ts';

export interface FoldedTaker {
  /** Takes a folded packet if it can. If not, as always once it has closed, it changes nothing and returns false. */
  receiveFolded(descriptor: Descriptor, stencil: Stencil): boolean;
}

/**
 * All that a run of RoCE packets have in common: the Middle packets of a WRITE or SEND without contents, or their ACKs.
 * Such a packet can travel *folded*: as a descriptor that names its stencil, with no `Packet` at all.
 */
export class Stencil {
  /** The pool's: how many folded packets rely on it, and its first place, or -1 while it has none. */
  folded = 0;
  place = -1;
  /** The receiving NIC's: the half of a queue pair that its packets are for. */
  taker: FoldedTaker | null = null;
  declare readonly frameBytes: number;
  declare readonly dst: number;
  declare readonly src: number;
  declare readonly ports: number;
  declare readonly ipClass: number;
  declare readonly envelope: Envelope | null;
  declare readonly opcode: Opcode;
  declare readonly isAck: boolean;
  declare readonly destQp: number;
  declare readonly payloadBytes: number;
  declare readonly msn: number;
  declare readonly event: number;
  declare readonly witness: Witness | null;
  declare readonly syndrome: number;

  constructor(model: Packet) {
    const { descriptors, descriptor } = model;
    this.frameBytes = model.frameBytes;
    this.dst = model.dst;
    this.src = model.src;
    this.ports = descriptors.ports(descriptor);
    this.ipClass = descriptors.ipClass(descriptor);
    this.envelope = model.envelope;
    this.opcode = model.opcode as Opcode;
    this.isAck = this.opcode.response;
    this.destQp = model.destQp;
    this.payloadBytes = model.payloadBytes;
    this.msn = model.msn;
    this.event = model.event;
    this.witness = model.witness;
    this.syndrome = model.syndrome;
  }

  /** Gives a packet the fields that its descriptor does not hold, but for its PSN and flags. */
  print(packet: Packet): void {
    packet.envelope = this.envelope;
    packet.kind = this.opcode.kind;
    packet.opcode = this.opcode;
    packet.destQp = this.destQp;
    packet.payloadBytes = this.payloadBytes;
    packet.msn = this.msn;
    packet.event = this.event;
    packet.witness = this.witness;
    packet.syndrome = this.syndrome;
  }
}
