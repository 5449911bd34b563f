import type { Simulation } from './simulation.ts';
import { LAST_TIME_PS } from './time.ts';

const NEVER = Number.POSITIVE_INFINITY;

function ignore(): void {}

/**
 * A deadline that can be moved or cancelled. Moving it later schedules nothing: the event already queued finds the new
 * deadline and waits again. So a timer restarted by every ACK costs one event per timeout, not one per ACK.
 */
export class Timer {
  declare private readonly sim: Simulation;
  declare private onExpiry: () => void;
  private deadlinePs = NEVER;
  private wakesAtPs = NEVER;

  constructor(sim: Simulation, onExpiry: () => void) {
    this.sim = sim;
    this.onExpiry = onExpiry;
  }

  get running(): boolean {
    return this.deadlinePs !== NEVER;
  }

  /** A deadline past the end of the clock never comes. */
  set(deadlinePs: number): void {
    this.deadlinePs = deadlinePs;
    if (!(deadlinePs >= this.wakesAtPs)) this.arm();
  }

  cancel(): void {
    this.deadlinePs = NEVER;
  }

  /** Cancels it for good, so that an event still queued does not keep its owner in memory. */
  close(): void {
    this.cancel();
    this.onExpiry = ignore;
  }

  private arm(): void {
    const { deadlinePs } = this;
    if (deadlinePs > LAST_TIME_PS) return;
    this.wakesAtPs = Math.ceil(deadlinePs);
    this.sim.schedule(deadlinePs, Timer.wake, this, null);
  }

  private static wake(timer: Timer): void {
    if (timer.sim.nowPs !== timer.wakesAtPs) return;
    timer.wakesAtPs = NEVER;
    if (timer.deadlinePs > timer.sim.nowPs) {
      timer.arm();
    } else {
      timer.cancel();
      timer.onExpiry();
    }
  }
}
