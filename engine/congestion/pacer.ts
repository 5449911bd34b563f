import { checkBetween } from '../core/checks.ts';
import type { Simulation } from '../core/simulation.ts';
import { NS, psPerByte } from '../core/time.ts';
import { Timer } from '../core/timer.ts';
import { NO_EVENT } from '../core/trace.ts';
import type { Port } from '../fabric/port.ts';
import type { Ack, CongestionSpec, Controller, Throttle } from './controller.ts';
import { RATE_CHANGED } from './events.ts';

export const MIN_RATE_BPS = 1_000_000;
const UNLIMITED = Number.POSITIVE_INFINITY;

/** A controller may be a student's, and may give NaN. */
function atLeast(lowest: number, value: number): number {
  return Number.isNaN(value) ? lowest : Math.max(lowest, value);
}

/** Holds one queue pair to the rate and window that its controller sets. It saves up no credit for a burst. */
export class Pacer implements Throttle {
  declare readonly lineRateBps: number;
  declare readonly controller: Controller;
  declare rateBps: number;
  /** When the next packet may start. */
  readyAtPs = 0;
  /** Hears that the queue pair may be able to send sooner than it was told. */
  onRelease: (() => void) | null = null;
  declare private readonly sim: Simulation;
  declare private readonly port: Port;
  declare private readonly qp: number;
  declare private readonly fixedWindow: CongestionSpec['window'];
  private readonly timers = new Map<string, Timer>();
  private ownWindowBytes = UNLIMITED;
  private lastSentPs = 0;
  private lastFrameBytes = 0;
  /** The time that a frame of `gapBytes` takes at this rate. */
  private gapBytes = -1;
  private gapPs = 0;
  private hearsOfSends = false;
  private cause = NO_EVENT;
  /** A release waits for the controller to return, so that no packet is sent, and no callback made, inside another. */
  private inCallback = false;
  private released = false;

  constructor(port: Port, qp: number, { control, window }: CongestionSpec) {
    if (window) checkBetween('window.bytes', window.bytes, 1);
    this.sim = port.sim;
    this.port = port;
    this.qp = qp;
    this.fixedWindow = window;
    this.lineRateBps = port.link.rateBps;
    this.rateBps = port.link.rateBps;
    this.controller = control(this);
    this.hearsOfSends = this.controller.onSent !== undefined;
  }

  get nowPs(): number {
    return this.sim.nowPs;
  }

  get windowBytes(): number {
    const { fixedWindow, ownWindowBytes } = this;
    if (fixedWindow === undefined) return ownWindowBytes;
    const share = fixedWindow.scaled ? this.rateBps / this.lineRateBps : 1;
    return Math.min(ownWindowBytes, Math.max(1, Math.floor(fixedWindow.bytes * share)));
  }

  setRate(wantedBps: number, atOnce = false): void {
    const fromBps = this.rateBps;
    const rateBps = Math.min(this.lineRateBps, atLeast(MIN_RATE_BPS, wantedBps));
    if (rateBps === fromBps) return;
    this.rateBps = rateBps;
    this.gapBytes = -1;
    const { trace } = this.sim;
    if (trace.enabled) trace.emit(RATE_CHANGED, this.port.node.name, this.cause, { qp: this.qp, fromBps, rateBps });
    if (atOnce && this.lastFrameBytes > 0) this.space();
    if (rateBps > fromBps && (atOnce || this.fixedWindow?.scaled)) this.release();
  }

  setWindow(bytes: number): void {
    const fromBytes = this.ownWindowBytes;
    this.ownWindowBytes = atLeast(1, bytes);
    if (this.ownWindowBytes > fromBytes) this.release();
  }

  startTimer(name: string, delayPs: number): void {
    const timer = this.timers.get(name) ?? this.addTimer(name);
    timer.set(this.sim.nowPs + Math.round(atLeast(NS, delayPs)));
  }

  stopTimer(name: string): void {
    this.timers.get(name)?.cancel();
  }

  sent(frameBytes: number): void {
    this.lastSentPs = this.sim.nowPs;
    this.lastFrameBytes = frameBytes;
    this.space();
    if (this.hearsOfSends) this.reportSent(frameBytes);
  }

  notified(cause: number): void {
    this.enter(cause);
    this.controller.onNotification?.();
    this.leave();
  }

  acknowledged(ack: Ack, cause: number): void {
    if (this.controller.onAck === undefined) return;
    this.enter(cause);
    this.controller.onAck(ack);
    this.leave();
  }

  close(): void {
    for (const timer of this.timers.values()) timer.cancel();
  }

  private enter(cause: number): void {
    this.cause = cause;
    this.inCallback = true;
  }

  private leave(): void {
    this.cause = NO_EVENT;
    this.inCallback = false;
    if (this.released) this.release();
  }

  private release(): void {
    this.released = this.inCallback;
    if (!this.inCallback) this.onRelease?.();
  }

  private space(): void {
    if (this.lastFrameBytes !== this.gapBytes) this.workOutGap();
    this.readyAtPs = this.lastSentPs + this.gapPs;
  }

  private workOutGap(): void {
    this.gapBytes = this.lastFrameBytes;
    this.gapPs = this.port.frameTimePs(this.gapBytes, psPerByte(this.rateBps));
  }

  private reportSent(frameBytes: number): void {
    this.enter(NO_EVENT);
    this.controller.onSent?.(frameBytes);
    this.leave();
  }

  private addTimer(name: string): Timer {
    const timer = new Timer(this.sim, () => {
      this.enter(NO_EVENT);
      this.controller.onTimer?.(name);
      this.leave();
    });
    this.timers.set(name, timer);
    return timer;
  }
}
