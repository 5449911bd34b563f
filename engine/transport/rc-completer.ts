import { formatTime, plural } from '../core/format.ts';
import type { Simulation } from '../core/simulation.ts';
import { Timer } from '../core/timer.ts';
import { NO_EVENT } from '../core/trace.ts';
import { ACKNOWLEDGE, ATOMIC_ACKNOWLEDGE, type Opcode } from '../wire/opcodes.ts';
import type { Packet, Witness } from '../wire/packet.ts';
import { PSN_MASK } from '../wire/psn.ts';
import { isAck, isRnrNak, rnrDelayPs, SYNDROME, syndromeName } from '../wire/syndrome.ts';
import type { Adapter } from './adapter.ts';
import { ATOMIC_BYTES, wordBytes } from './atomic-unit.ts';
import type { Connection } from './connection.ts';
import type { Endpoint } from './endpoint.ts';
import { ACK_TIMEOUT, RNR_WAIT } from './events.ts';
import { checkBuffers } from './request-packet.ts';
import type { Scoreboard } from './scoreboard.ts';
import type { Message, SendWindow } from './send-window.ts';
import type { Status } from './status.ts';

const FATAL_NAKS: Record<number, Status> = {
  [SYNDROME.invalidRequest]: 'REM_INV_REQ_ERR',
  [SYNDROME.remoteAccess]: 'REM_ACCESS_ERR',
};

/**
 * The part of an RC requester that takes answers: it completes requests, and has them repeated until they are
 * answered or the retries run out. The rules follow Linux's Soft-RoCE, in rxe_comp.c.
 */
export class RcCompleter implements Witness {
  lastLoss: string | null = null;
  /** Set from a rewind until the window moves, so that one loss costs one retry. */
  recovering = false;
  /** The trace event that last called for something to be sent again. */
  resendCause = NO_EVENT;
  /** When the NIC can read back from memory all that READs and atomics have fetched so far. */
  fetchedAtPs = 0;
  declare private readonly sim: Simulation;
  declare private readonly adapter: Adapter;
  declare private readonly endpoint: Endpoint;
  declare private readonly connection: Connection;
  declare private readonly window: SendWindow;
  declare private readonly scoreboard: Scoreboard | null;
  declare private readonly wake: () => void;
  declare private readonly ackTimer: Timer;
  declare private readonly rnrTimer: Timer;
  /** Both counts restart whenever the window moves. */
  private retriesUsed = 0;
  private rnrRetriesUsed = 0;
  /** Numbers below this may have been sent more than once. */
  private repeatedBelow = 0;

  constructor(
    adapter: Adapter,
    endpoint: Endpoint,
    window: SendWindow,
    scoreboard: Scoreboard | null,
    wake: () => void,
  ) {
    this.sim = adapter.network.sim;
    this.adapter = adapter;
    this.endpoint = endpoint;
    this.connection = endpoint.connection as Connection;
    this.window = window;
    this.scoreboard = scoreboard;
    this.wake = wake;
    this.ackTimer = new Timer(this.sim, () => this.onTimeout());
    this.rnrTimer = new Timer(this.sim, wake);
  }

  get waitingForReceiver(): boolean {
    return this.rnrTimer.running;
  }

  /** A packet that asks for an answer is leaving. */
  expectAnswer(): void {
    if (!this.ackTimer.running) this.restartAckTimer();
  }

  close(): void {
    this.ackTimer.close();
    this.rnrTimer.cancel();
  }

  /** Takes an ACK, a NAK, a READ response or an atomic's result. */
  receive(packet: Packet): void {
    const { network } = this.adapter;
    const dropReason = this.onAnswer(packet, this.window.unwrap(packet.psn));
    if (dropReason === null) network.pool.release(packet);
    else network.drop(packet, this.adapter, dropReason);
  }

  /** Takes an ACK, if it only moves the window within the message at its head. */
  takePlainAck(psn: number): boolean {
    const { window } = this;
    const number = window.unwrap(psn);
    if (!window.isInsideHead(number)) return false;
    window.oldest = number + 1;
    this.noteProgress();
    return true;
  }

  failHead(status: Status, why: string, cause: number, vendorError?: number): void {
    const work = this.window.removeHead();
    this.endpoint.sendDone(work, cause, { status, why, vendorError });
    this.endpoint.fail(cause, `the request with wr_id ${work.wrId} failed with IBV_WC_${status}`);
  }

  /** Returns the reason for dropping the packet, or null. Every answer acknowledges all that came before it. */
  private onAnswer(packet: Packet, number: number): string | null {
    const { window } = this;
    if (number < window.oldest) {
      // A late copy of an answer says nothing of what holds the requester up.
      if (this.lastLoss !== null) packet.witness = null;
      return `nothing with PSN ${packet.psn} is waiting for an answer`;
    }
    if (number >= window.unsent) {
      return `it answers PSN ${packet.psn}, which was never sent; does the peer's rq_psn equal this QP's sq_psn?`;
    }
    const isPlainAck = packet.opcode === ACKNOWLEDGE && isAck(packet.syndrome);
    const limit = isPlainAck ? number + 1 : number;
    while (window.oldest < limit) {
      // The ACK of a duplicate names the responder's latest PSN, and may pass a READ that is about to be replayed.
      if ((window.head as Message).fetches)
        return this.onMissingData(packet, isPlainAck && number < this.repeatedBelow);
      this.advance(limit, packet.event);
    }
    if (packet.opcode !== ACKNOWLEDGE) this.onData(packet);
    else if (!isPlainAck) this.onNak(packet, number);
    return null;
  }

  /** An answer has passed a READ or an atomic whose own answer has not come: an implied NAK. */
  private onMissingData({ event }: Packet, mayBeComing: boolean): string {
    const reason = `the response with PSN ${this.window.oldest & PSN_MASK} is still missing`;
    if (!this.recovering && !mayBeComing) {
      this.adapter.counters.implied_nak_seq_err++;
      this.retry(event, 'READ or atomic responses kept being lost');
    }
    return reason;
  }

  private advance(limit: number, cause: number): void {
    const { window } = this;
    const { work } = window.head as Message;
    if (window.advance(limit)) this.endpoint.sendDone(work, cause, null);
    this.noteProgress();
  }

  private noteProgress(): void {
    const { window } = this;
    this.retriesUsed = 0;
    this.rnrRetriesUsed = 0;
    this.recovering = false;
    this.lastLoss = null;
    if (window.oldest < window.next) this.restartAckTimer();
    else this.ackTimer.cancel();
  }

  private onData(packet: Packet): void {
    const { adapter, window } = this;
    const message = window.head as Message;
    const { work } = message;
    const offset = (window.oldest - message.first) * this.connection.mtuBytes;
    const isAtomic = packet.opcode === ATOMIC_ACKNOWLEDGE;
    const length = isAtomic ? ATOMIC_BYTES : packet.payloadBytes;
    const isAwaited = message.fetches && isAtomic === (work.operation !== 'read');
    if (!isAwaited || length !== Math.min(this.connection.mtuBytes, work.bytes - offset)) {
      const answer = `${(packet.opcode as Opcode).name} of ${plural(length, 'byte')}`;
      this.failHead(
        'BAD_RESP_ERR',
        `a ${answer} does not fit the request; do both ends use one path_mtu?`,
        packet.event,
      );
      return;
    }
    const why = checkBuffers(adapter, this.endpoint, message);
    if (why !== null) {
      this.failHead('LOC_PROT_ERR', why, work.event);
      return;
    }
    const bytes = isAtomic ? wordBytes(packet.extensions.original) : packet.payload;
    adapter.dma.write(work.sges, offset, length, bytes, packet.event);
    this.fetchedAtPs = adapter.dma.readReadyAtPs;
    this.advance(window.oldest + 1, packet.event);
  }

  private onNak(packet: Packet, number: number): void {
    const { syndrome, event } = packet;
    if (isRnrNak(syndrome)) {
      this.onNotReady(packet);
    } else if (syndrome === SYNDROME.sequence || syndrome === SYNDROME.selective) {
      this.onGap(packet, number);
    } else {
      const why = packet.why ?? `the responder answered "${syndromeName(syndrome)}"`;
      this.failHead(FATAL_NAKS[syndrome] ?? 'REM_OP_ERR', why, event);
    }
  }

  private onGap({ syndrome, msn, event }: Packet, missing: number): void {
    const isSelective = syndrome === SYNDROME.selective;
    this.adapter.counters.packet_seq_err++;
    if (isSelective && this.scoreboard !== null) {
      this.scoreboard.note(missing, this.window.unwrap(msn));
      if (!this.recovering) this.resendCause = event;
      this.wake();
    } else if (!isSelective || !this.recovering) {
      // A selective responder sends a NAK for every early packet, and going back once answers them all.
      this.retry(event, 'the responder kept reporting missing packets');
    }
  }

  private onNotReady({ syndrome, event, why, psn }: Packet): void {
    const { rnrRetries } = this.connection;
    this.adapter.counters.rnr_nak_retry_err++;
    if (this.rnrRetriesUsed++ >= rnrRetries) {
      this.failHead(
        'RNR_RETRY_EXC_ERR',
        `${why ?? 'the receiver was not ready'}, and rnr_retry is ${rnrRetries}`,
        event,
      );
      return;
    }
    const delayPs = rnrDelayPs(syndrome);
    // An RNR NAK is an answer: it shows that the path works.
    this.retriesUsed = 0;
    this.rnrTimer.set(this.sim.nowPs + delayPs);
    this.rewind(this.sim.trace.emit(RNR_WAIT, this.adapter.name, event, { psn, delayPs }));
  }

  private onTimeout(): void {
    const { ackTimeoutPs, retries } = this.connection;
    const fields = {
      psn: this.window.oldest & PSN_MASK,
      waitedPs: ackTimeoutPs,
      retriesLeft: retries - this.retriesUsed,
    };
    const cause = this.sim.trace.emit(ACK_TIMEOUT, this.adapter.name, (this.window.head as Message).work.event, fields);
    this.adapter.counters.local_ack_timeout_err++;
    // The next attempt has its own story.
    if (this.retriesUsed < retries) this.lastLoss = null;
    this.retry(cause, `no answer came within ${formatTime(ackTimeoutPs)}`);
  }

  private retry(cause: number, symptom: string): void {
    if (this.retriesUsed++ < this.connection.retries) {
      this.rewind(cause);
      this.wake();
    } else {
      const loss = this.lastLoss ? `. On the last, ${this.lastLoss}` : '';
      this.failHead('RETRY_EXC_ERR', `${symptom}, in ${plural(this.retriesUsed, 'attempt')}${loss}`, cause);
    }
  }

  private rewind(cause: number): void {
    this.window.rewind();
    this.scoreboard?.clear();
    this.ackTimer.cancel();
    this.recovering = true;
    this.resendCause = cause;
    this.repeatedBelow = this.window.unsent;
  }

  private restartAckTimer(): void {
    if (this.connection.ackTimeoutPs > 0) this.ackTimer.set(this.sim.nowPs + this.connection.ackTimeoutPs);
  }
}
