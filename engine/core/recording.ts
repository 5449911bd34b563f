import { mix } from './hash.ts';
import type { Trace, TraceEvent } from './trace.ts';

/** Keeps the start of a trace, for views. Anything that judges a run listens to the trace itself. */
export class Recording {
  readonly events: TraceEvent[] = [];
  omitted = 0;

  constructor(trace: Trace, maxEvents: number) {
    trace.listen((event) => {
      if (this.events.length < maxEvents) this.events.push(event);
      else this.omitted++;
    });
  }
}

/** A running hash of a whole trace: `hashText` of each event's JSON, from two starting states. */
export class TraceDigest {
  private high = 0x6a09e667;
  private low = 0x3c6ef372;

  /** Without a trace, it must be given each event's JSON by `add`. */
  constructor(trace?: Trace) {
    trace?.listen((event) => this.add(JSON.stringify(event)));
  }

  toString(): string {
    return [this.high, this.low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
  }

  /** Both halves in one loop, and as signed integers, are several times faster than two calls to `hashText`. */
  add(text: string): void {
    let high = this.high | 0;
    let low = this.low | 0;
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at) + 1;
      high = mix((high + unit) | 0) | 0;
      low = mix((low + unit) | 0) | 0;
    }
    this.high = high;
    this.low = low;
  }
}
