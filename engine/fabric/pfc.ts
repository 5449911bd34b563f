import { checkWhole } from '../core/checks.ts';
import { psPerByte } from '../core/time.ts';
import { Timer } from '../core/timer.ts';
import { NO_EVENT } from '../core/trace.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import { MIN_FRAME_BYTES } from '../wire/framing.ts';
import type { Packet } from '../wire/packet.ts';
import { PFC_PAUSED, PFC_RESUMED } from './events.ts';
import type { Network } from './network.ts';
import { PacketQueue } from './packet-queue.ts';
import type { Port } from './port.ts';
import { ALL_PRIORITIES, maskOf } from './priorities.ts';

export const MAX_QUANTA = 0xffff;
/** A quantum is 512 bit times. */
export const QUANTUM_BYTES = 64;

export interface PfcSpec {
  /** The lossless priorities. A port sends and obeys pause frames for these alone. */
  priorities: readonly number[];
  /** How long a pause it asks for: the longest, unless given. It asks again when half of that has passed. */
  quanta?: number;
  /** As in ns-3 RDMA, and unlike Ethernet: a pause lasts until a frame ends it, and is never refreshed. */
  latched?: boolean;
  /** The size of its pause frames, where a model to be matched does not use Ethernet's 64 bytes. */
  frameBytes?: number;
}

/** Hears of the pauses that a port obeys. */
export interface PauseListener {
  /** For every pause frame, refreshes included. */
  onPauseFrame(priority: number): void;
  onResumed(priority: number): void;
}

/** One lossless priority of a port. */
interface Lane {
  /** Runs while this end asks for a pause. */
  readonly refresh: Timer;
  /** Runs while this end is paused. */
  readonly expiry: Timer;
  pausedAtPs: number;
  askedAtPs: number;
}

/** Priority flow control at one end of a link. Its frames wait only for the frame that is already on its way out. */
export class Pfc {
  private readonly frames: PacketQueue;
  /** Pauses and resumes alike. */
  sentFrames = 0;
  listener: PauseListener | null = null;
  /** By priority: its frame among `frames`. */
  private readonly waiting: (Packet | null)[] = [];
  private readonly network: Network;
  private readonly port: Port;
  private readonly quanta: number;
  private readonly latched: boolean;
  private readonly frameBytes: number;
  private enabledMask = 0;
  /** Each is made when it is first needed: most never are. */
  private readonly lanes: (Lane | undefined)[] = [];

  constructor(network: Network, port: Port, spec: PfcSpec) {
    this.network = network;
    this.port = port;
    this.frames = new PacketQueue(network.pool);
    maskOf('pfc.priorities', spec.priorities);
    this.quanta = spec.quanta ?? MAX_QUANTA;
    this.latched = spec.latched ?? false;
    this.frameBytes = spec.frameBytes ?? MIN_FRAME_BYTES;
    // With less, eight priorities' refreshes would come faster than the link could carry them.
    checkWhole('pfc.quanta', this.quanta, 32, MAX_QUANTA);
    for (const priority of spec.priorities) this.enable(priority);
  }

  isEnabled(priority: number): boolean {
    return (this.enabledMask & (1 << priority)) !== 0;
  }

  enable(priority: number): void {
    this.enabledMask |= 1 << priority;
  }

  /** Ends the priority's pauses in both directions. */
  disable(priority: number): void {
    this.resume(priority);
    this.release(priority, NO_EVENT, 'PFC has been turned off');
    this.enabledMask &= ~(1 << priority);
  }

  /** How long the pause that this end is asking for has lasted, or zero. */
  askingForPs(priority: number): number {
    return this.isAsking(priority) ? this.port.sim.nowPs - this.lane(priority).askedAtPs : 0;
  }

  isAsking(priority: number): boolean {
    return this.port.isAsking(priority);
  }

  /** How long the pause that this end is obeying has lasted, or zero. */
  pausedForPs(priority: number): number {
    return this.port.isPaused(priority) ? this.port.sim.nowPs - this.lane(priority).pausedAtPs : 0;
  }

  /** Asks the other end to hold a priority, and goes on asking until `resume`. */
  pause(priority: number, cause: number = NO_EVENT): void {
    if (this.isAsking(priority) || !this.isEnabled(priority)) return;
    this.port.setAsking(priority, true);
    this.lane(priority).askedAtPs = this.port.sim.nowPs;
    this.ask(priority, cause);
  }

  resume(priority: number, cause: number = NO_EVENT): void {
    if (!this.isAsking(priority)) return;
    this.port.countersOf(priority).askedPs += this.askingForPs(priority);
    this.port.setAsking(priority, false);
    this.lane(priority).refresh.cancel();
    this.send(priority, 0, cause);
  }

  /** The frame to send ahead of all data, while the port knows that one waits. */
  nextFrame(): Descriptor {
    const frame = this.frames.nextPacket() as Packet;
    this.waiting[frame.priority] = null;
    this.port.setHasPfcFrame(this.frames.hasPackets());
    if (this.port.isUp) {
      this.sentFrames++;
      if (frame.quanta > 0) this.port.countersOf(frame.priority).pausesSent++;
    }
    this.network.announceDeparture(frame, this.port.node, this.port.durationPs(frame));
    return frame.descriptor;
  }

  /** Acts on a frame from the other end. A packet that has begun to leave is finished. */
  obey(priority: number, quanta: number, cause: number): void {
    const { port } = this;
    const { sim } = port;
    if (!this.isEnabled(priority)) return;
    const lane = this.lane(priority);
    if (quanta === 0) {
      this.release(priority, cause, 'its peer has ended the pause');
      return;
    }
    if (!this.latched) lane.expiry.set(sim.nowPs + this.durationPs(quanta));
    this.listener?.onPauseFrame(priority);
    if (port.isPaused(priority)) return;
    port.setPaused(priority, true);
    lane.pausedAtPs = sim.nowPs;
    if (sim.trace.enabled) sim.trace.emit(PFC_PAUSED, port.node.name, cause, { ...this.place(priority), quanta });
  }

  /** A link that goes down forgets its pauses. */
  reset(): void {
    for (const priority of ALL_PRIORITIES) this.release(priority, NO_EVENT, 'its link has gone down');
  }

  /** The other end of a link that has come back knows nothing of the pauses that this end wants. */
  askAgain(): void {
    for (const priority of ALL_PRIORITIES) if (this.isAsking(priority)) this.ask(priority, NO_EVENT);
  }

  private lane(priority: number): Lane {
    const { sim } = this.network;
    this.lanes[priority] ??= {
      refresh: new Timer(sim, () => this.ask(priority, NO_EVENT)),
      expiry: new Timer(sim, () => this.release(priority, NO_EVENT, 'its pause has run out')),
      pausedAtPs: 0,
      askedAtPs: 0,
    };
    return this.lanes[priority];
  }

  private release(priority: number, cause: number, why: string): void {
    const { port } = this;
    const { sim } = port;
    if (!port.isPaused(priority)) return;
    const lane = this.lane(priority);
    const pausedPs = this.pausedForPs(priority);
    lane.expiry.cancel();
    this.listener?.onResumed(priority);
    port.setPaused(priority, false);
    port.countersOf(priority).pausedPs += pausedPs;
    port.countersOf(priority).pausesEnded++;
    if (sim.trace.enabled) {
      sim.trace.emit(PFC_RESUMED, port.node.name, cause, { ...this.place(priority), pausedPs, why });
    }
    port.kick();
  }

  private ask(priority: number, cause: number): void {
    const againAtPs = this.port.sim.nowPs + Math.floor(this.durationPs(this.quanta) / 2);
    if (!this.latched) this.lane(priority).refresh.set(againAtPs);
    this.send(priority, this.quanta, cause);
  }

  /** Sends one frame. If this priority has one waiting for the link, that says the new thing instead. */
  protected send(priority: number, quanta: number, cause: number): void {
    const { port } = this;
    if (!port.isUp) return;
    const waiting = this.waiting[priority];
    if (waiting && !this.latched) {
      waiting.quanta = quanta;
      waiting.event = cause;
      return;
    }
    const frame = this.network.pool.take();
    this.waiting[priority] = frame;
    frame.kind = 'pause';
    frame.src = port.node.id;
    frame.dst = port.peer.id;
    frame.envelope = null;
    frame.frameBytes = this.frameBytes;
    frame.payloadBytes = 0;
    frame.priority = priority;
    frame.quanta = quanta;
    frame.event = cause;
    this.frames.push(frame);
    port.setHasPfcFrame(true);
    port.kick();
  }

  private durationPs(quanta: number): number {
    return Math.round(quanta * QUANTUM_BYTES * psPerByte(this.port.link.rateBps));
  }

  private place(priority: number): { port: number; peer: string; priority: number } {
    return { port: this.port.index, peer: this.port.peer.name, priority };
  }
}
