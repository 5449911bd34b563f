import { Timer } from '../core/timer.ts';
import { NO_EVENT } from '../core/trace.ts';
import { ACKNOWLEDGE } from '../wire/opcodes.ts';
import type { Packet } from '../wire/packet.ts';
import { PSN_MASK, PSN_WINDOW } from '../wire/psn.ts';
import { type Adapter, isSelective, type Sender } from './adapter.ts';
import type { Connection, Path } from './connection.ts';
import type { Endpoint } from './endpoint.ts';
import { Payloads } from './payloads.ts';
import type { QpCongestion } from './qp-congestion.ts';
import { RcCompleter } from './rc-completer.ts';
import { checkBuffers, requestPacket } from './request-packet.ts';
import { NOTHING_LOST, Scoreboard } from './scoreboard.ts';
import { type Message, SendWindow } from './send-window.ts';
import type { Requester } from './transport.ts';
import type { SendWork } from './work.ts';

/**
 * The half of a reliable connection that sends requests. It decides what goes next; its `RcCompleter` takes the
 * answers and decides what must go again. The rules follow Linux's Soft-RoCE, in rxe_req.c.
 */
export class RcRequester implements Requester, Sender {
  queued = false;
  declare protected readonly adapter: Adapter;
  declare protected readonly endpoint: Endpoint;
  declare protected readonly connection: Connection;
  declare protected readonly window: SendWindow;
  declare protected readonly windowPackets: number;
  /** Null under go-back-N. */
  declare protected readonly scoreboard: Scoreboard | null;
  declare protected readonly completer: RcCompleter;
  declare protected readonly readyTimer: Timer;
  declare protected readonly congestion: QpCongestion | null;
  /** Both are null unless the NIC is on a bus. A repair has a read of its own, and leaves the rest undisturbed. */
  declare protected readonly payloads: Payloads | null;
  declare private readonly repairs: Payloads | null;
  /** A lost packet whose payload is being read again. */
  private repairing = NOTHING_LOST;
  private draining = false;
  /** Whether the last packet asked for an ACK. Only congestion control keeps it. */
  protected asked = false;

  constructor(adapter: Adapter, endpoint: Endpoint, firstPsn: number) {
    const selective = isSelective(adapter.spec);
    const wake = (): void => adapter.wake(this);
    this.adapter = adapter;
    this.endpoint = endpoint;
    this.connection = endpoint.connection as Connection;
    this.window = new SendWindow(firstPsn);
    this.windowPackets = selective ? adapter.spec.selectiveWindowPackets : PSN_WINDOW;
    this.scoreboard = selective ? new Scoreboard(this.window, this.windowPackets) : null;
    this.completer = new RcCompleter(adapter, endpoint, this.window, this.scoreboard, wake);
    this.readyTimer = new Timer(adapter.network.sim, wake);
    this.congestion = endpoint.congestion;
    this.payloads = adapter.dma.isOnBus ? new Payloads(adapter, endpoint, this.window, wake) : null;
    this.repairs = adapter.dma.isOnBus && selective ? new Payloads(adapter, endpoint, null, wake) : null;
    if (this.congestion) this.congestion.pacer.onRelease = wake;
  }

  get psn(): number {
    return this.window.unsent & PSN_MASK;
  }

  get acknowledgedBytes(): number {
    return this.window.acknowledgedBytes(this.connection.mtuBytes);
  }

  get envelope(): Path {
    return this.connection.path;
  }

  get obstacle(): string | null {
    return this.completer.lastLoss;
  }

  post(work: SendWork): void {
    this.window.add(work, this.connection.mtuBytes);
    if (this.window.current?.work === work) this.readyTimer.set(work.readyAtPs);
    this.payloads?.resume();
  }

  setDraining(draining: boolean): void {
    this.draining = draining;
    if (!draining) this.readyTimer.set(this.adapter.network.sim.nowPs);
    else if (!this.window.hasBegun(this.window.head)) this.endpoint.drained(NO_EVENT);
  }

  close(): SendWork[] {
    this.readyTimer.cancel();
    this.completer.close();
    this.payloads?.close();
    this.repairs?.close();
    return this.window.abandon();
  }

  receive(packet: Packet): void {
    const { window } = this;
    const { event } = packet;
    const congestion = packet.opcode === ACKNOWLEDGE ? this.congestion : null;
    congestion?.readEcho(packet);
    this.completer.receive(packet);
    // A fatal NAK has closed it by now.
    if (congestion === this.endpoint.congestion) congestion?.acknowledged(window.oldest, window.next, event);
    if (this.draining && !window.hasBegun(window.head)) this.endpoint.drained(event);
    if (window.current !== undefined) this.adapter.wake(this);
  }

  nextPacket(): Packet | null {
    const { congestion } = this;
    if (congestion === null) return this.choosePacket();
    const packet = congestion.maySend(this.readyTimer) ? this.choosePacket() : null;
    if (packet === null) return null;
    congestion.sent(packet);
    packet.ackRequest = this.settleAsking(packet.ackRequest, congestion);
    return packet;
  }

  /** Whether the packet just sent is one that asks for an ACK within its message. */
  protected isTurnToAsk({ first }: Message): boolean {
    const { next, oldest } = this.window;
    return (next - first) % this.adapter.spec.ackEvery === 0 || next - oldest >= this.windowPackets;
  }

  /** Whether it asks after all, once the pacer has seen it. */
  protected settleAsking(asks: boolean, congestion: QpCongestion): boolean {
    this.asked = asks || this.mustAsk(congestion);
    if (this.asked && !asks) this.completer.expectAnswer();
    return this.asked;
  }

  /** Whether the next ACK cannot wait for its usual turn: the window is full, or the ACK timer would run out first. */
  private mustAsk({ pacer }: QpCongestion): boolean {
    const { ackTimeoutPs } = this.connection;
    const betweenAcksPs = (pacer.readyAtPs - pacer.nowPs) * this.adapter.spec.ackEvery;
    return this.fillsWindow() || (ackTimeoutPs > 0 && 4 * betweenAcksPs > ackTimeoutPs);
  }

  protected fillsWindow(): boolean {
    if (this.congestion === null) return false;
    const { windowBytes } = this.congestion.pacer;
    return windowBytes < Number.POSITIVE_INFINITY && this.window.bytesInFlight(this.connection.mtuBytes) >= windowBytes;
  }

  private choosePacket(): Packet | null {
    const { window, completer } = this;
    if (completer.waitingForReceiver) return null;
    const lost = this.scoreboard === null ? NOTHING_LOST : this.nextLost(this.scoreboard);
    if (lost !== NOTHING_LOST) return this.repair(lost);

    const message = window.current;
    if (message === undefined || !this.maySend(message)) return null;
    const number = window.next;
    if (this.payloads !== null && !this.hasPayload(this.payloads, message, number)) return null;
    const packet = this.packetOf(message, number, this.payloads);
    // The message that stalled is repeated because of a NAK or a timeout; those after it lead back to their own posting.
    if (completer.recovering && message === window.head) packet.event = completer.resendCause;
    window.sent(message);
    packet.ackRequest = window.next === message.end || this.isTurnToAsk(message);
    if (packet.ackRequest) completer.expectAnswer();
    return packet;
  }

  private nextLost(scoreboard: Scoreboard): number {
    const { repairing, window } = this;
    this.repairing = NOTHING_LOST;
    return repairing >= window.oldest && repairing < window.next ? repairing : scoreboard.takeLost();
  }

  private repair(number: number): Packet | null {
    const message = this.window.holding(number);
    if (!this.mayUseBuffers(message)) return null;
    if (this.repairs !== null && !this.hasPayload(this.repairs, message, number)) {
      this.repairing = number;
      return null;
    }
    const packet = this.packetOf(message, number, this.repairs);
    packet.event = this.completer.resendCause;
    packet.ackRequest = true;
    this.completer.expectAnswer();
    return packet;
  }

  private packetOf(message: Message, number: number, payloads: Payloads | null): Packet {
    const packet = requestPacket(this.adapter, this.endpoint, 'RC', message, number, payloads);
    packet.witness = this.completer;
    packet.retransmission = number < this.window.unsent;
    return packet;
  }

  private maySend(message: Message): boolean {
    const { window } = this;
    const { work } = message;
    if (window.next - window.oldest >= this.windowPackets) return false;
    // A window that has just shrunk lets one more packet out, to ask for the ACK that will open it.
    if (this.asked && this.fillsWindow()) return false;
    if (message.fetches && window.fetchesOut >= this.connection.maxReadsOut) return false;
    if (message.fetches && message.end - window.oldest > PSN_WINDOW) return false;
    if (work.fence && window.fetchesOut > 0) return false;
    if (this.draining && !window.hasBegun(message)) return false;
    const readyAtPs = work.fence ? Math.max(work.readyAtPs, this.completer.fetchedAtPs) : work.readyAtPs;
    if (readyAtPs <= this.adapter.network.sim.nowPs) return this.mayUseBuffers(message);
    this.readyTimer.set(readyAtPs);
    return false;
  }

  private hasPayload(payloads: Payloads, message: Message, number: number): boolean {
    const outcome = payloads.check(message, number);
    if (typeof outcome === 'boolean') return outcome;
    const { status, why, vendorError } = outcome;
    if (message === this.window.head) this.completer.failHead(status, why, message.work.event, vendorError);
    return false;
  }

  private mayUseBuffers(message: Message): boolean {
    const why = checkBuffers(this.adapter, this.endpoint, message);
    // Completions keep their order, so a bad request waits until those before it are done.
    if (why !== null && message === this.window.head) this.completer.failHead('LOC_PROT_ERR', why, message.work.event);
    return why === null;
  }
}
