import type { KeyedSpan, Span } from '../server/dma.ts';
import type { Opcode, Operation } from '../wire/opcodes.ts';
import type { Extensions, Packet } from '../wire/packet.ts';
import type { Stencil } from '../wire/stencil.ts';
import type { Adapter } from './adapter.ts';
import type { Endpoint, RemoteAccess } from './endpoint.ts';
import type { Failure } from './status.ts';
import type { Work } from './work.ts';

/** Why a request cannot be carried out. RC answers each kind with a NAK; UC drops the message. */
export interface Objection {
  readonly kind: 'not-ready' | 'invalid' | 'access' | 'too-long' | 'bad-buffer';
  readonly why: string;
}

/** Whether the queue pair and the key allow a peer this use of memory. A request for no bytes needs no key. */
export function checkAccess(
  adapter: Adapter,
  endpoint: Endpoint,
  access: RemoteAccess,
  rkey: number,
  { addr, length }: Span,
): Objection | null {
  const forbidden = endpoint.checkOperation(access);
  if (forbidden !== null) return { kind: 'invalid', why: forbidden };
  const why = length === 0 ? null : endpoint.checkRemote(access, rkey, addr, length);
  if (why === null) return null;
  adapter.counters.resp_remote_access_errors++;
  return { kind: 'access', why };
}

/** The SEND or WRITE that is arriving on a connection: it checks each packet, given in order, and places its bytes. */
export class Inbound {
  declare private readonly adapter: Adapter;
  declare private readonly endpoint: Endpoint;
  /** Null between messages. */
  private operation: Operation | null = null;
  private destination: readonly KeyedSpan[] = [];
  /** The opcode of the last packet placed, if that was a Middle one. */
  private middle: Opcode | null = null;
  private rkey = 0;
  private capacityBytes = 0;
  private receivedBytes = 0;
  /** `Endpoint.revocations` when the destination's keys last passed their check. */
  private checkedAt = -1;
  /** Taken from the receive queue, and kept for the next message if this one is abandoned. */
  private receiveWork: Work | undefined;

  constructor(adapter: Adapter, endpoint: Endpoint) {
    this.adapter = adapter;
    this.endpoint = endpoint;
  }

  get underWay(): boolean {
    return this.operation !== null;
  }

  /** Whether a packet's opcode may come next, and its size suits its place. */
  checkShape({ payloadBytes }: Packet, opcode: Opcode): Objection | null {
    const { mtuBytes } = this.endpoint;
    if (opcode.first ? this.operation !== null : this.operation !== opcode.operation) {
      return { kind: 'invalid', why: `a ${opcode.name} packet arrived out of turn` };
    }
    if (opcode.last ? payloadBytes <= mtuBytes : payloadBytes === mtuBytes) return null;
    const why = `a ${opcode.name} packet carried ${payloadBytes} bytes, but the responder's path_mtu is ${mtuBytes}`;
    return { kind: 'invalid', why };
  }

  /** Takes a packet that has passed `checkShape`. After 'not-ready', the same packet may be offered again. */
  place(packet: Packet, opcode: Opcode): Objection | null {
    const usesReceive = opcode.operation === 'send' || opcode.immediate;
    if (usesReceive) this.receiveWork ??= this.endpoint.takeReceive();
    if (usesReceive && this.receiveWork === undefined) {
      this.adapter.counters.out_of_buffer++;
      return { kind: 'not-ready', why: 'no receive is posted' };
    }
    if (opcode.first) this.begin(packet.extensions, opcode);
    const objection = this.checkKeys() ?? this.checkLength(packet, opcode);
    if (objection !== null) return objection;

    this.adapter.dma.write(this.destination, this.receivedBytes, packet.payloadBytes, packet.payload, packet.event);
    this.receivedBytes += packet.payloadBytes;
    this.middle = opcode.first || opcode.last ? null : opcode;
    if (!opcode.last) return null;
    this.operation = null;
    if (opcode.operation === 'write') this.adapter.counters.rx_write_requests++;
    if (usesReceive) this.complete(packet, opcode);
    return null;
  }

  /** Whether a folded packet is a Middle one like the last, which `checkShape` and `place` would find nothing against. */
  expects({ opcode, payloadBytes }: Stencil): boolean {
    const { endpoint } = this;
    return (
      opcode === this.middle &&
      payloadBytes === endpoint.mtuBytes &&
      this.checkedAt === endpoint.revocations &&
      this.receivedBytes + payloadBytes < this.capacityBytes
    );
  }

  /** Takes a folded packet that it `expects`. */
  placeFolded({ payloadBytes, event }: Stencil): void {
    this.adapter.dma.write(this.destination, this.receivedBytes, payloadBytes, null, event);
    this.receivedBytes += payloadBytes;
  }

  /**
   * Places a WRITE Only ahead of its turn, and leaves the packet as a WRITE of no bytes, to be counted when its turn
   * comes. One that might be refused is left whole, so that it is refused in order.
   */
  placeEarly(packet: Packet): void {
    const { endpoint } = this;
    const { extensions, payloadBytes: length } = packet;
    const { remoteAddr: addr, rkey } = extensions;
    if (length === 0 || length !== extensions.dmaBytes || length > endpoint.mtuBytes) return;
    if (endpoint.checkOperation('write') ?? endpoint.checkRemote('write', rkey, addr, length)) return;
    this.adapter.dma.write([{ addr, length, rkey }], 0, length, packet.payload, packet.event);
    packet.payloadBytes = extensions.dmaBytes = 0;
    packet.payload = null;
  }

  /** Forgets the message under way. The bytes already placed stay where they are. */
  abandon(): void {
    this.middle = null;
    this.operation = null;
  }

  /** Completes the receive request in use with an error. */
  failReceive(cause: number, failure: Failure): void {
    this.endpoint.receiveDone(this.close()[0] as Work, cause, failure);
  }

  /** Gives up the receive request in use, if there is one. */
  close(): Work[] {
    const unfinished = this.receiveWork ? [this.receiveWork] : [];
    this.receiveWork = undefined;
    this.middle = null;
    return unfinished;
  }

  private begin({ remoteAddr, rkey, dmaBytes }: Extensions, { operation }: Opcode): void {
    const work = operation === 'send' ? this.receiveWork : undefined;
    this.operation = operation;
    this.destination = work ? work.sges : [{ addr: remoteAddr, length: dmaBytes, rkey }];
    this.capacityBytes = work ? work.bytes : dmaBytes;
    this.rkey = rkey;
    this.receivedBytes = 0;
    this.checkedAt = -1;
  }

  private checkKeys(): Objection | null {
    const { adapter, endpoint } = this;
    if (this.checkedAt === endpoint.revocations) return null;
    this.checkedAt = endpoint.revocations;
    if (this.operation === 'write')
      return checkAccess(adapter, endpoint, 'write', this.rkey, this.destination[0] as Span);
    const why = endpoint.checkReceive(this.receiveWork as Work);
    return why === null ? null : { kind: 'bad-buffer', why: `the receive buffer is unusable: ${why}` };
  }

  private checkLength({ payloadBytes }: Packet, { operation, last }: Opcode): Objection | null {
    const spareBytes = this.capacityBytes - this.receivedBytes - payloadBytes;
    if (operation === 'write') {
      if (last ? spareBytes === 0 : spareBytes > 0) return null;
      return {
        kind: 'invalid',
        why: `the WRITE's packets do not add up to the ${this.capacityBytes} bytes of its RETH`,
      };
    }
    if (spareBytes >= 0) return null;
    this.adapter.counters.resp_local_length_error++;
    return {
      kind: 'too-long',
      why: `the message is longer than the ${this.capacityBytes}-byte buffer that was to hold it`,
    };
  }

  private complete(packet: Packet, opcode: Opcode): void {
    const work = this.receiveWork as Work;
    this.receiveWork = undefined;
    this.endpoint.receiveDone(work, packet.event, {
      operation: opcode.operation === 'send' ? 'send' : 'write',
      bytes: this.receivedBytes,
      immediate: opcode.immediate ? packet.extensions.immediate : null,
      solicited: packet.solicited,
    });
  }
}
