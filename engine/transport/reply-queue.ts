import { Fifo } from '../core/fifo.ts';
import { Timer } from '../core/timer.ts';
import type { Span } from '../server/dma.ts';
import type { ReadAhead, Readable } from '../server/read-ahead.ts';
import { ACKNOWLEDGE, ATOMIC_ACKNOWLEDGE, opcodeAt, READ_RESPONSE } from '../wire/opcodes.ts';
import { Packet, type Witness } from '../wire/packet.ts';
import { psnDistance } from '../wire/psn.ts';
import { Stencil } from '../wire/stencil.ts';
import { isAck, SYNDROME } from '../wire/syndrome.ts';
import type { Adapter, Sender } from './adapter.ts';
import type { Atomic } from './atomic-unit.ts';
import { type Connection, type Path, packetFor } from './connection.ts';
import type { Endpoint } from './endpoint.ts';

/** A READ or an atomic that a responder has accepted. */
export interface Fetch extends Span {
  readonly psn: number;
  readonly packets: number;
  readonly msn: number;
  readonly rkey: number;
  /** Null for a READ. */
  readonly atomic: Atomic | null;
  /** When its answer can start to leave. */
  readonly readyAtPs: number;
}

/** What an answer keeps of its request. */
type Request = Pick<Packet, 'event' | 'witness'>;

interface Reply {
  readonly fetch: Fetch;
  /** Null where the memory has no contents. */
  readonly source: readonly Span[] | null;
  readonly replay: boolean;
  readonly event: number;
  readonly witness: Witness | null;
  /** `Endpoint.revocations` when the key last passed its check. */
  checkedAt: number;
  sent: number;
}

function lastPsn(reply: Reply | Packet): number {
  return reply instanceof Packet ? reply.psn : reply.fetch.psn + reply.fetch.packets - 1;
}

/** What a responder sends back, in PSN order: an ACK never overtakes the response to an earlier READ or atomic. */
export class ReplyQueue implements Sender {
  queued = false;
  /** READs and atomics accepted and not yet fully answered. Replays do not count. */
  fetchesIn = 0;
  /** The stencil of the ACKs for the folded packets of `acked`. */
  private ack: Stencil | null = null;
  private acked: Stencil | null = null;
  declare private readonly adapter: Adapter;
  declare private readonly endpoint: Endpoint;
  declare private readonly connection: Connection;
  declare private readonly onRevoked: (cause: number, why: string) => void;
  private readonly replies = new Fifo<Reply | Packet>();
  declare private readonly readyTimer: Timer;
  /** Null unless the NIC is on a bus. */
  declare private readonly ahead: ReadAhead<Reply> | null;

  /** `onRevoked` hears of a READ that was cut short with a NAK, because its region was deregistered or unreadable. */
  constructor(adapter: Adapter, endpoint: Endpoint, onRevoked: (cause: number, why: string) => void) {
    this.adapter = adapter;
    this.endpoint = endpoint;
    this.connection = endpoint.connection as Connection;
    this.onRevoked = onRevoked;
    this.readyTimer = new Timer(adapter.network.sim, () => adapter.wake(this));
    this.ahead = adapter.dma.readAhead<Reply>({
      wake: () => adapter.wake(this),
      describe: (reply) => this.describe(reply),
      after: (reply) => this.replyAfter(reply),
    });
  }

  get envelope(): Path {
    return this.connection.path;
  }

  /** Answers `request` with an ACK or a NAK. */
  acknowledge(request: Request, psn: number, msn: number, syndrome: number, why: string | null): void {
    this.send(this.acknowledgement(request, psn, msn, syndrome, why));
  }

  /** Answers a folded packet with an ACK, which is folded too if it is like the last. */
  acknowledgeFolded(request: Stencil, psn: number, msn: number): void {
    const { ack, adapter } = this;
    const { congestion } = this.endpoint;
    if (ack !== null && request === this.acked && ack.envelope === this.connection.path && this.replies.length === 0) {
      adapter.sendAhead(adapter.network.pool.takeFolded(ack, psn, congestion?.takeMark() === true));
    } else {
      this.acknowledgeAfresh(request, psn, msn);
    }
  }

  private acknowledgeAfresh(request: Stencil, psn: number, msn: number): void {
    const packet = this.acknowledgement(request, psn, msn, SYNDROME.ack, null);
    this.ack = packet.stray ? null : new Stencil(packet);
    this.acked = request;
    this.send(packet);
  }

  private send(ack: Packet): void {
    this.endpoint.congestion?.echo(ack);
    if (this.replies.length === 0) this.adapter.sendFirst(ack);
    else this.replies.push(ack);
  }

  /** Answers a READ or an atomic. A replay takes the place of whatever was still to be sent from its PSN on. */
  answer({ event, witness }: Request, fetch: Fetch, replay: boolean): void {
    if (replay) this.discard((reply) => psnDistance(lastPsn(reply), fetch.psn) >= 0);
    else this.fetchesIn++;
    const source = this.adapter.dma.memory.isBacked(fetch.addr) ? [fetch] : null;
    const checkedAt = replay ? -1 : this.endpoint.revocations;
    this.replies.push({ fetch, source, replay, event, witness, checkedAt, sent: 0 });
    this.ahead?.resume();
    this.adapter.wake(this);
  }

  clear(): void {
    this.discard(() => true);
    this.ahead?.clear();
  }

  nextPacket(): Packet | null {
    const reply = this.replies.at(0);
    if (reply === undefined) return null;
    if (reply instanceof Packet) return this.replies.shift() as Packet;
    if (this.endpoint.congestion?.maySend(this.readyTimer) === false) return null;
    if (reply.fetch.readyAtPs <= this.adapter.network.sim.nowPs)
      return this.checkKey(reply) ?? (this.ahead ? this.nextFromBus(this.ahead, reply) : this.nextResponse(reply));
    this.readyTimer.set(reply.fetch.readyAtPs);
    return null;
  }

  private acknowledgement(request: Request, psn: number, msn: number, syndrome: number, why: string | null): Packet {
    const packet = packetFor(this.adapter, this.connection, ACKNOWLEDGE, psn, 0);
    if (!isAck(syndrome)) packet.kind = 'nak';
    packet.syndrome = syndrome;
    packet.msn = msn;
    packet.why ??= why;
    packet.event = request.event;
    packet.witness = request.witness;
    return packet;
  }

  /** The NAK to send if a READ may no longer read its memory, and otherwise null. */
  private checkKey(reply: Reply): Packet | null {
    const { endpoint } = this;
    const { atomic, rkey, addr, length } = reply.fetch;
    if (reply.checkedAt === endpoint.revocations || atomic !== null || length === 0) return null;
    reply.checkedAt = endpoint.revocations;
    const why = endpoint.checkRemote('read', rkey, addr, length);
    if (why === null) return null;
    this.adapter.counters.resp_remote_access_errors++;
    return this.refuse(reply, SYNDROME.remoteAccess, why);
  }

  private refuse(reply: Reply, syndrome: number, why: string): Packet {
    this.clear();
    this.onRevoked(reply.event, why);
    return this.acknowledgement(reply, reply.fetch.psn + reply.sent, reply.fetch.msn, syndrome, why);
  }

  /** An atomic's word is read too: that read comes back only after the change has been made. */
  private describe({ fetch, event }: Reply): Readable {
    const { length, readyAtPs } = fetch;
    return { spans: [fetch], length, packetBytes: this.connection.mtuBytes, readyAtPs, cause: event };
  }

  private replyAfter(reply: Reply): Reply | undefined {
    let passed = false;
    for (let at = 0; at < this.replies.length; at++) {
      const each = this.replies.at(at) as Reply | Packet;
      if (passed && !(each instanceof Packet)) return each.checkedAt === this.endpoint.revocations ? each : undefined;
      passed ||= each === reply;
    }
    return undefined;
  }

  private nextFromBus(ahead: ReadAhead<Reply>, reply: Reply): Packet | null {
    const outcome = reply.fetch.length === 0 || ahead.check(reply, reply.sent * this.connection.mtuBytes);
    if (typeof outcome === 'string') return this.refuse(reply, SYNDROME.remoteOperation, outcome);
    return outcome ? this.nextResponse(reply) : null;
  }

  private nextResponse(reply: Reply): Packet {
    const { adapter, connection } = this;
    const { fetch } = reply;
    const offset = reply.sent * connection.mtuBytes;
    const length = fetch.atomic ? 0 : Math.min(connection.mtuBytes, fetch.length - offset);
    const opcode = fetch.atomic ? ATOMIC_ACKNOWLEDGE : opcodeAt(READ_RESPONSE, reply.sent, fetch.packets);
    const packet = packetFor(adapter, connection, opcode, fetch.psn + reply.sent++, length);
    packet.syndrome = SYNDROME.ack;
    packet.msn = fetch.msn;
    packet.event = reply.event;
    if (fetch.atomic) packet.extensions.original = fetch.atomic.original;
    else if (this.ahead === null) packet.payload = adapter.dma.read(reply.source, offset, length);
    if (fetch.length > 0) this.ahead?.fill(packet, offset);
    packet.retransmission = reply.replay;
    packet.witness = reply.witness;
    this.endpoint.congestion?.sent(packet);
    if (opcode.last) {
      this.replies.shift();
      if (!reply.replay) this.fetchesIn--;
    }
    return packet;
  }

  private discard(isObsolete: (reply: Reply | Packet) => boolean): void {
    for (const reply of this.replies.drain()) {
      if (!isObsolete(reply)) this.replies.push(reply);
      else if (reply instanceof Packet) this.adapter.network.pool.release(reply);
      else if (!reply.replay) this.fetchesIn--;
    }
  }
}
