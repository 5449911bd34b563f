import { Agenda, type RunEnd } from './agenda.ts';
import type { Handler } from './call.ts';
import { Random } from './random.ts';
import { Sampler } from './sampler.ts';
import { LAST_TIME_PS } from './time.ts';
import { Trace } from './trace.ts';

export type { Handler, RunEnd };

export interface RunLimits {
  untilPs?: number;
  /** Counted over the simulation's whole life. */
  maxEvents?: number;
}

function call(action: () => void): void {
  action();
}

/** One clock, its pending events, its trace and its random streams. Simulations share nothing. */
export class Simulation extends Agenda {
  declare readonly trace: Trace;
  declare readonly seed: number;
  /** Where hosts' memory is to start, if it must be within reach of a C program's 32-bit pointers. */
  declare readonly memoryStart: number | null;
  private readonly samplers: Sampler[] = [];

  constructor(seed: number, memoryStart: number | null = null) {
    super();
    this.trace = new Trace(this);
    this.seed = seed;
    this.memoryStart = memoryStart;
  }

  /** A stream that depends on the seed and its name alone, so that a new consumer disturbs no other. */
  random(name: string): Random {
    return new Random(`${this.seed}/${name}`);
  }

  /** `schedule`, for code off the hot path. */
  at(timePs: number, action: () => void): void {
    this.schedule(timePs, call, action, null);
  }

  /** Calls `observe` now and once in each period, after that moment's events. It adds no event, and prolongs no run. */
  every(periodPs: number, observe: (timePs: number) => void): void {
    this.samplers.push(new Sampler(this.nowPs, periodPs, observe));
  }

  run({ untilPs = LAST_TIME_PS, maxEvents = Number.POSITIVE_INFINITY }: RunLimits = {}): RunEnd {
    const end = this.dispatchAndSample(Math.min(untilPs, LAST_TIME_PS), maxEvents);
    if (end === 'time') this.setClock(Math.max(this.nowPs, untilPs));
    this.trace.release(end === 'idle' ? LAST_TIME_PS : this.nowPs);
    return end;
  }

  private dispatchAndSample(untilPs: number, maxEvents: number): RunEnd {
    for (;;) {
      const duePs = this.samplers.reduce((first, sampler) => Math.min(first, sampler.duePs), Number.POSITIVE_INFINITY);
      const end = this.dispatch(Math.min(untilPs, duePs), maxEvents);
      if (end !== 'time' || duePs > untilPs) return end;
      this.setClock(Math.max(this.nowPs, duePs));
      const nextEventPs = Math.min(this.quietUntilPs, untilPs);
      for (const sampler of this.samplers) if (sampler.duePs === duePs) sampler.sample(this.eventCount, nextEventPs);
    }
  }
}
