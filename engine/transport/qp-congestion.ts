import type { Ack, CongestionSpec, Feedback } from '../congestion/controller.ts';
import { Pacer } from '../congestion/pacer.ts';
import { checkBetween, checkWhole } from '../core/checks.ts';
import type { Simulation } from '../core/simulation.ts';
import { Timer } from '../core/timer.ts';
import { NO_EVENT } from '../core/trace.ts';
import type { Port } from '../fabric/port.ts';
import { ECT_0, type Envelope } from '../wire/framing.ts';
import { ACKNOWLEDGE, CNP } from '../wire/opcodes.ts';
import { type Packet, UNSTAMPED } from '../wire/packet.ts';
import { Telemetry } from '../wire/telemetry.ts';
import type { Adapter } from './adapter.ts';
import { type Connection, type Path, packetFor } from './connection.ts';

type CnpFeedback = Extract<Feedback, { by: 'cnp' }>;

/** The notification point of DCQCN: a CNP goes at once, or at the end of the gap in which a mark came. */
class Notifier {
  declare private readonly adapter: Adapter;
  declare private readonly connection: Connection;
  declare private readonly spec: CnpFeedback;
  declare private readonly timer: Timer;
  private quietUntilPs = 0;
  private cause = NO_EVENT;
  private cached: { path: Path; envelope: Envelope } | null = null;

  constructor(adapter: Adapter, connection: Connection, spec: CnpFeedback) {
    checkWhole('feedback.gapPs', spec.gapPs, 0);
    checkWhole('feedback.dscp', spec.dscp, 0, 63);
    checkBetween('feedback.priority', spec.priority, 0, 7);
    this.adapter = adapter;
    this.connection = connection;
    this.spec = spec;
    this.timer = new Timer(adapter.network.sim, () => this.send());
  }

  onMark(cause: number): void {
    this.cause = cause;
    if (this.adapter.network.sim.nowPs >= this.quietUntilPs) this.send();
    else this.timer.set(this.quietUntilPs);
  }

  close(): void {
    this.timer.cancel();
  }

  /** The fields are those of a ConnectX-4 Lx: PSN 0, UDP source port 0 and ECT(0). */
  private send(): void {
    const { adapter } = this;
    const packet = packetFor(adapter, this.connection, CNP, 0, 0);
    packet.envelope = this.envelopeOn(this.connection.path);
    packet.srcPort = 0;
    packet.event = this.cause;
    this.timer.cancel();
    this.quietUntilPs = adapter.network.sim.nowPs + this.spec.gapPs;
    adapter.congestionCounters.np_cnp_sent++;
    adapter.sendFirst(packet);
  }

  private envelopeOn(path: Path): Envelope {
    if (this.cached?.path !== path) {
      const { dscp, priority } = this.spec;
      const vlan = path.vlan && { id: path.vlan.id, priority };
      this.cached = { path, envelope: { ...path, trafficClass: (dscp << 2) | ECT_0, vlan } };
    }
    return this.cached.envelope;
  }
}

/** Congestion control at one end of a connection. It paces what this end sends, and reports on what arrives. */
export class QpCongestion {
  declare readonly pacer: Pacer;
  declare private readonly sim: Simulation;
  /** Null when ACKs carry the feedback. */
  declare private readonly notifier: Notifier | null;
  declare private readonly stamps: boolean;
  declare private readonly collects: boolean;
  private readonly spare: Telemetry[] = [];
  private readonly ack: Ack = { acked: 0, next: 0, marked: false, rttPs: 0, telemetry: null };
  /** Whether marks are all the feedback that it uses, so that its packets may be folded. */
  declare readonly needsOnlyMarks: boolean;
  /** What the next ACK will echo. */
  private marked = false;
  private stampPs = UNSTAMPED;
  private telemetry: Telemetry | null = null;

  constructor(adapter: Adapter, qp: number, connection: Connection, spec: CongestionSpec) {
    const { feedback } = spec;
    this.sim = adapter.network.sim;
    this.pacer = new Pacer(adapter.ports[0] as Port, qp, spec);
    this.notifier = feedback.by === 'cnp' ? new Notifier(adapter, connection, feedback) : null;
    this.stamps = feedback.by === 'ack' && this.pacer.controller.onAck !== undefined;
    this.collects = feedback.by === 'ack' && feedback.telemetry === true;
    this.needsOnlyMarks = !this.collects && this.pacer.controller.onAck === undefined;
  }

  /** Whether the rate lets a packet start now. If not, `timer` is set for when it will. */
  maySend(timer: Timer): boolean {
    if (this.pacer.readyAtPs <= this.sim.nowPs) return true;
    timer.set(this.pacer.readyAtPs);
    return false;
  }

  /** A request or a READ response is leaving. */
  sent(packet: Packet): void {
    if (this.stamps) packet.stampPs = this.sim.nowPs;
    if (this.collects) {
      packet.telemetry = this.spare.pop() ?? new Telemetry();
      packet.telemetry.hops = 0;
    }
    this.pacer.sent(packet.frameBytes);
  }

  /** Sees each packet before the transport does. ACKs are not paced, so a mark on one calls for nothing. */
  arrived(packet: Packet): void {
    if (packet.opcode === ACKNOWLEDGE) return;
    if (packet.marked) this.noteMark(packet.event);
    if (this.notifier !== null) return;
    this.stampPs = packet.stampPs;
    this.telemetry = packet.telemetry;
  }

  noteMark(cause: number): void {
    if (this.notifier === null) this.marked = true;
    else this.notifier.onMark(cause);
  }

  /** Whether the ACK that is about to leave must echo a mark. */
  takeMark(): boolean {
    const { marked } = this;
    this.marked = false;
    return marked;
  }

  /** Puts the feedback in an ACK or NAK that is about to leave. */
  echo(ack: Packet): void {
    ack.becn = this.takeMark();
    ack.stampPs = this.stampPs;
    ack.telemetry = this.telemetry;
    this.telemetry = null;
  }

  /** Takes the feedback from an ACK or NAK, before it is released. */
  readEcho({ becn, stampPs, telemetry }: Packet): void {
    const { ack } = this;
    ack.marked = becn;
    ack.rttPs = stampPs === UNSTAMPED ? 0 : this.sim.nowPs - stampPs;
    ack.telemetry = telemetry;
  }

  /** Gives that feedback to the controller, once the requester has moved its window. */
  acknowledged(acked: number, next: number, cause: number): void {
    const { ack, pacer } = this;
    ack.acked = acked;
    ack.next = next;
    if (ack.marked) pacer.notified(cause);
    pacer.acknowledged(ack, cause);
    if (ack.telemetry !== null) this.spare.push(ack.telemetry);
  }

  close(): void {
    this.pacer.close();
    this.notifier?.close();
  }
}
