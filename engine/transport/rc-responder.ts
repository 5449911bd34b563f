import type { Descriptor } from '../wire/descriptors.ts';
import { type Opcode, WRITE } from '../wire/opcodes.ts';
import type { Packet } from '../wire/packet.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import { PSN_MASK, psnDistance } from '../wire/psn.ts';
import type { Stencil } from '../wire/stencil.ts';
import { SYNDROME } from '../wire/syndrome.ts';
import { type Adapter, isSelective } from './adapter.ts';
import type { Connection } from './connection.ts';
import type { Endpoint, ErrorEvent } from './endpoint.ts';
import { FetchServer } from './fetch-server.ts';
import { GapWatch } from './gap-watch.ts';
import { Inbound, type Objection } from './inbound.ts';
import { ReplyQueue } from './reply-queue.ts';
import type { Status } from './status.ts';
import type { Responder } from './transport.ts';
import type { Work } from './work.ts';

/** The NAK that ends a connection, and how this end hears of it: by the receive in use, or by an event. */
const REFUSALS: Record<
  Exclude<Objection['kind'], 'not-ready'>,
  { nak: number; status?: Status; event?: ErrorEvent }
> = {
  invalid: { nak: SYNDROME.invalidRequest, event: 'QP_REQ_ERR' },
  access: { nak: SYNDROME.remoteAccess, event: 'QP_ACCESS_ERR' },
  'too-long': { nak: SYNDROME.invalidRequest, status: 'LOC_LEN_ERR' },
  'bad-buffer': { nak: SYNDROME.remoteOperation, status: 'LOC_QP_OP_ERR' },
};

function carriesData({ operation }: Opcode): boolean {
  return operation === 'send' || operation === 'write';
}

/**
 * The half of a reliable connection that carries out requests, each exactly once and in order. The rules follow
 * Linux's Soft-RoCE, in rxe_resp.c. Under selective repeat it also keeps early packets until their turn comes,
 * and with `outOfOrder` it places the bytes of early WRITEs at once.
 */
export class RcResponder implements Responder {
  /** The PSN that it expects. */
  declare psn: number;
  readonly obstacle = null;
  declare private readonly pool: PacketPool;
  declare private readonly adapter: Adapter;
  declare private readonly endpoint: Endpoint;
  declare private readonly replies: ReplyQueue;
  declare private readonly inbound: Inbound;
  declare private readonly fetches: FetchServer;
  /** How far ahead a packet may be, and still be kept. */
  declare private readonly keepsPackets: number;
  /** The packets that it has kept, by PSN. */
  private readonly early = new Map<number, Packet>();
  /** Null unless it expects packets out of order. */
  declare private readonly gaps: GapWatch | null;
  /** The last early packet of which `gaps` has had the requester told, while that packet is still kept. */
  private reported: number | null = null;
  /** Messages completed, modulo 2^24. */
  private msn = 0;
  /** After a sequence NAK or an RNR NAK, later packets are dropped in silence until the expected one arrives. */
  private nakSent = false;
  /** Whether any request has arrived with the right PSN. */
  private started = false;
  private refused = false;

  constructor(adapter: Adapter, endpoint: Endpoint, firstPsn: number) {
    const { outOfOrder, selectiveWindowPackets } = adapter.spec;
    this.psn = firstPsn;
    this.pool = adapter.network.pool;
    this.adapter = adapter;
    this.endpoint = endpoint;
    this.replies = new ReplyQueue(adapter, endpoint, (cause, why) => this.fail(cause, why, 'QP_ACCESS_ERR'));
    this.inbound = new Inbound(adapter, endpoint);
    this.fetches = new FetchServer(adapter, endpoint, this.replies);
    this.keepsPackets = isSelective(adapter.spec) ? selectiveWindowPackets : 0;
    this.gaps = outOfOrder
      ? new GapWatch(adapter.network.sim, outOfOrder.patiencePs, (psn) => this.reportUpTo(psn))
      : null;
  }

  /** A fatal NAK still goes out, behind the answers to earlier requests. */
  close(): Work[] {
    if (!this.refused) this.replies.clear();
    this.dropEarly('its QP has stopped');
    return this.inbound.close();
  }

  receive(packet: Packet): void {
    const distance = psnDistance(packet.psn, this.psn);
    if (distance === 0) this.onExpected(packet);
    else if (distance < 0) this.dispose(packet, this.onDuplicate(packet, packet.opcode as Opcode));
    else if (distance < this.keepsPackets && !this.nakSent) this.keep(packet);
    else this.dispose(packet, this.onGap(packet));
  }

  receiveFolded(descriptor: Descriptor, stencil: Stencil): boolean {
    const { pool, psn } = this;
    const isMarked = pool.descriptors.isMarked(descriptor);
    const asks = pool.descriptors.foldedFlag(descriptor);
    const isNext = pool.descriptors.foldedPsn(descriptor) === psn && !this.nakSent && this.keepsPackets === 0;
    if (!isNext || !this.inbound.expects(stencil)) return false;
    pool.releaseFolded(descriptor, stencil);
    if (isMarked) this.endpoint.congestion?.noteMark(stencil.event);
    this.inbound.placeFolded(stencil);
    this.psn = (psn + 1) & PSN_MASK;
    if (asks) this.replies.acknowledgeFolded(stencil, psn, this.msn);
    return true;
  }

  private dispose(packet: Packet, dropReason: string | null): void {
    const { adapter } = this;
    if (dropReason === null) adapter.network.pool.release(packet);
    else adapter.network.drop(packet, adapter, dropReason);
  }

  private keep(packet: Packet): void {
    const { gaps } = this;
    if (gaps === null) {
      if (this.early.size === 0) this.adapter.counters.out_of_sequence++;
      this.replies.acknowledge(packet, this.psn, packet.psn, SYNDROME.selective, null);
    }
    if (!this.early.has(packet.psn)) {
      this.early.set(packet.psn, packet);
      gaps?.add(packet.psn);
      if (gaps !== null && packet.opcode === WRITE.only) this.inbound.placeEarly(packet);
      return;
    }
    this.adapter.counters.duplicate_request++;
    this.dispose(packet, this.stillWaiting(packet));
  }

  /** Names every packet kept up to this one, since the requester takes whatever is not named to be lost. */
  private reportUpTo(last: number): void {
    const after = this.reported ?? this.psn;
    const count = psnDistance(last, after);
    if (count <= 0 || !this.early.has(last)) return;
    if (this.reported === null) this.adapter.counters.out_of_sequence++;
    for (let step = 1; step <= count; step++) {
      const kept = this.early.get((after + step) & PSN_MASK);
      if (kept !== undefined) this.replies.acknowledge(kept, this.psn, kept.psn, SYNDROME.selective, null);
    }
    this.reported = last;
  }

  private dropEarly(reason: string): void {
    this.gaps?.clear();
    this.reported = null;
    for (const packet of this.early.values()) this.dispose(packet, reason);
    this.early.clear();
  }

  /** Carries out the packet, and then any that were kept waiting for it. One ACK covers them all. */
  private onExpected(first: Packet): void {
    this.nakSent = false;
    this.started = true;
    for (let packet: Packet | undefined = first; packet !== undefined; ) {
      const opcode = packet.opcode as Opcode;
      const objection = this.inbound.checkShape(packet, opcode) ?? this.execute(packet, opcode);
      if (objection !== null) {
        this.object(packet, objection);
        this.dispose(packet, objection.why);
        return;
      }
      const following: Packet | undefined = this.early.size === 0 ? undefined : this.early.get(this.psn);
      if (following !== undefined) {
        this.early.delete(following.psn);
        if (following.psn === this.reported) this.reported = null;
        if (this.early.size === 0) this.gaps?.clear();
        following.ackRequest ||= this.gaps === null || packet.ackRequest;
      } else if (packet.ackRequest && carriesData(opcode)) {
        this.replies.acknowledge(packet, packet.psn, this.msn, SYNDROME.ack, null);
      }
      this.dispose(packet, null);
      packet = following;
    }
  }

  private execute(packet: Packet, opcode: Opcode): Objection | null {
    const isData = carriesData(opcode);
    const objection = isData ? this.inbound.place(packet, opcode) : this.fetches.check(packet, opcode);
    if (objection !== null) return objection;
    if (opcode.last) this.msn = (this.msn + 1) & PSN_MASK;
    this.psn = (this.psn + (isData ? 1 : this.fetches.serve(packet, opcode, this.msn))) & PSN_MASK;
    return null;
  }

  private onGap(packet: Packet): string {
    if (!this.nakSent) {
      this.nakSent = true;
      this.adapter.counters.out_of_sequence++;
      this.replies.acknowledge(packet, this.psn, this.msn, SYNDROME.sequence, null);
    }
    return this.stillWaiting(packet);
  }

  private stillWaiting(packet: Packet): string {
    // The loss that matters is the one that opened the gap.
    if (packet.witness?.lastLoss) packet.witness = null;
    const doubt = this.started ? '' : "; if none was lost, its rq_psn is not the sender's sq_psn";
    return `it is still waiting for PSN ${this.psn}${doubt}`;
  }

  /** Returns the reason for dropping the packet, or null if it is answered afresh. */
  private onDuplicate(packet: Packet, opcode: Opcode): string | null {
    this.adapter.counters.duplicate_request++;
    if (!carriesData(opcode)) {
      if (this.fetches.replay(packet, opcode)) return null;
    } else if (packet.ackRequest) {
      this.replies.acknowledge(packet, this.psn - 1, this.msn, SYNDROME.ack, null);
    }
    return `it expects PSN ${this.psn}, so this one looks like a duplicate`;
  }

  private object(packet: Packet, { kind, why }: Objection): void {
    if (kind === 'not-ready') {
      const syndrome = SYNDROME.rnr | (this.endpoint.connection as Connection).rnrTimerCode;
      this.nakSent = true;
      this.replies.acknowledge(packet, packet.psn, this.msn, syndrome, `${this.adapter.name} had no receive posted`);
      this.dropEarly('no receive is posted for an earlier message');
      return;
    }
    const { nak, status, event } = REFUSALS[kind];
    this.replies.acknowledge(packet, packet.psn, this.msn, nak, why);
    if (status) this.inbound.failReceive(packet.event, { status, why });
    this.fail(packet.event, why, event);
  }

  private fail(cause: number, why: string, event: ErrorEvent | undefined): void {
    if (this.refused) return;
    this.refused = true;
    this.endpoint.fail(cause, why, event);
  }
}
