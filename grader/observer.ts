import { TraceDigest } from '../engine/core/recording.ts';
import { isKind, type Trace, type TraceEvent } from '../engine/core/trace.ts';
import { PROGRAM_CALL } from '../sandbox/events.ts';
import type { StudentApi } from '../sandbox/student-api.ts';
import type { Gloss, PackedRun } from './packed-events.ts';
import type { Origin, OutputLine } from './report.ts';

const MAX_RECORDED_EVENTS = 20_000;
const MAX_NOTES = 50;
/** Of notes that differ only in their numbers, as those of a flushed queue do. */
const MAX_ALIKE = 2;

export interface Observation {
  record: boolean;
  /** Without it, the run's `traceDigest` is empty. */
  digest: boolean;
  onOutput: (line: OutputLine) => void;
}

/** Follows one run's trace and output, for the report. */
export class Observer {
  readonly output: OutputLine[] = [];
  /** The first note, which is often the root of whatever fails later. */
  firstNote: TraceEvent | undefined;
  private readonly trace: Trace;
  private readonly onOutput: (line: OutputLine) => void;
  /** The JSON of each event that is recorded, and its gloss. */
  private readonly recorded: string[] = [];
  private readonly glosses: Gloss[] = [];
  private omitted = 0;
  private readonly digest: TraceDigest | undefined;
  /** By event id. */
  private readonly origins: (Origin | null)[] = [];
  private readonly patterns = new Map<string, number>();
  private notes = 0;
  private endPs = 0;

  constructor(trace: Trace, apis: readonly StudentApi[], { record, digest, onOutput }: Observation) {
    this.trace = trace;
    this.onOutput = onOutput;
    this.digest = digest ? new TraceDigest() : undefined;
    trace.listen((event) => {
      const call = isKind(event, PROGRAM_CALL) ? event.fields : null;
      this.origins[event.id] = call?.line
        ? { where: event.where, line: call.line, ...(call.file && { file: call.file }) }
        : this.originOf(event.cause);
      this.endPs = event.timePs;
      if (record && this.recorded.length < MAX_RECORDED_EVENTS) this.record(event);
      else this.pass(event, record);
      if (apis.some((api) => api.isNoteworthy?.(event))) this.note(event);
    });
  }

  originOf(eventId: number): Origin | null {
    return this.origins[eventId] ?? null;
  }

  print(line: OutputLine): void {
    this.output.push(line);
    this.onOutput(line);
  }

  /** The events' times, and the end's, count from `startPs`. */
  summary(startPs = 0): Pick<PackedRun, 'endPs' | 'events' | 'eventsOmitted' | 'traceDigest' | 'output'> {
    return {
      endPs: Math.max(0, this.endPs - startPs),
      events: { events: `[${this.recorded.join()}]`, glosses: JSON.stringify(this.glosses), startPs },
      eventsOmitted: this.omitted,
      traceDigest: this.digest?.toString() ?? '',
      // A CPU prints by its own clock, which runs ahead of the others'.
      output: this.output.toSorted((a, b) => a.timePs - b.timePs),
    };
  }

  private record(event: TraceEvent): void {
    const json = JSON.stringify(event);
    this.digest?.add(json);
    this.recorded.push(json);
    this.glosses.push([this.trace.describe(event), this.trace.labelOf(event), this.originOf(event.id)]);
  }

  private pass(event: TraceEvent, isMissed: boolean): void {
    this.digest?.add(JSON.stringify(event));
    if (isMissed) this.omitted++;
  }

  private note(event: TraceEvent): void {
    this.firstNote ??= event;
    if (this.notes > MAX_NOTES) return;
    const sentence = this.trace.describe(event);
    const pattern = sentence.replace(/\d+/g, '');
    const alike = (this.patterns.get(pattern) ?? 0) + 1;
    this.patterns.set(pattern, alike);
    if (alike > MAX_ALIKE) return;
    const rest = alike === MAX_ALIKE ? ' Any more notes like this are left out.' : '';
    const text = ++this.notes > MAX_NOTES ? 'Further notes are left out.' : sentence + rest;
    const origin = this.originOf(event.id);
    this.print({
      timePs: event.timePs,
      where: event.where,
      stream: 'note',
      text,
      line: origin?.line ?? null,
      ...(origin?.file && { file: origin.file }),
    });
  }
}
