/** What a run or a grading produces. All of it but a capture is JSON, and the same in the browser and in Node. */

import type { Field, TraceEvent } from '../engine/core/trace.ts';
import type { Fault } from '../sandbox/fault.ts';
import type { ShownPlot } from './plots.ts';

export type { Fault };

/** The call in the student's source that an event goes back to. */
export interface Origin {
  where: string;
  /** Only in a program of several files. */
  file?: string;
  /** Counted from 1. */
  line: number;
}

export interface ShownEvent extends TraceEvent {
  /** One sentence of English. */
  text: string;
  /** For the ladder, if the event's kind gives one. */
  label: string | null;
  origin: Origin | null;
}

export interface OutputLine {
  timePs: number;
  where: string;
  /** `log` is the student's own text. A `note` is the simulator saying why a call or a work request failed. */
  stream: 'log' | 'note';
  /** Untrusted: may hold newlines and control characters. */
  text: string;
  /** Only for a note on a program of several files. */
  file?: string;
  line: number | null;
}

/** A run's packets, each as it was sent. */
export interface RunCapture {
  pcap: Uint8Array<ArrayBuffer>;
  /** For each packet in the file, its `packet.sent` event. */
  eventIds: number[];
  /** Packets that came after the file was full. */
  omitted: number;
}

export interface ScenarioRun<Events = ShownEvent[]> {
  id: string;
  title: string;
  /** Where the student's code ran, in the order it started. */
  hosts: string[];
  /** The time of the last event. */
  endPs: number;
  /** In time order. Empty unless recording was asked for. */
  events: Events;
  /** Events past the recording limit. Checks saw them all the same. */
  eventsOmitted: number;
  /** A hash of the whole event stream: equal digests mean equal traces. */
  traceDigest: string;
  output: OutputLine[];
  /** Why the program did not finish. */
  fault: Fault | null;
  /** Only if the job asked for one. */
  capture?: RunCapture;
  /** Only if the run was recorded, and its scenario has some. */
  plots?: ShownPlot[];
}

/** Where to look. The event may be missing from a recording that hit its limit. */
export interface Evidence {
  eventId: number | null;
  timePs: number;
  origin: Origin | null;
}

/** An event, cut down to what the handout specifies. */
export interface TraceRow {
  timePs: number;
  /** One value for each of the diff's columns. */
  values: Field[];
  /** Null on the expected side. */
  eventId: number | null;
}

export interface DiffLine {
  /** The position in the trace, from 0. */
  index: number;
  /** Null where that trace has already ended. */
  expected: TraceRow | null;
  actual: TraceRow | null;
  /** The columns in which the two differ, with "time" for a time outside the tolerance. */
  differs: string[];
}

/** The expected and the actual trace side by side: a window around the first divergence, or their start. */
export interface TraceDiff {
  columns: string[];
  lines: DiffLine[];
  /** The `index` of the first line that differs; null when the traces match. */
  firstDivergence: number | null;
  expectedLength: number;
  actualLength: number;
}

export type CheckKind = 'trace' | 'property' | 'target';

export interface CheckResult {
  /** Unique in its lab: "no-rnr". */
  name: string;
  title: string;
  kind: CheckKind;
  /** The id of the scenario that it judged. */
  scenario: string;
  passed: boolean;
  score: number;
  maxScore: number;
  /** On failure: what was expected, what happened, when, and with which seed. */
  message: string;
  evidence: Evidence | null;
  diff: TraceDiff | null;
  /** For a check that would have passed: the title of the earlier one that really failed, and keeps it from counting. */
  waitsOn?: string;
}

export interface Report<Run = ScenarioRun> {
  lab: string;
  seed: number;
  score: number;
  maxScore: number;
  checks: CheckResult[];
  runs: Run[];
}
