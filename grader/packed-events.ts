/**
 * A run's events cross from the worker as text, and become objects only when something reads them. Copying them as
 * objects would cost several times as much, and a student looks at few of a Check's scenarios.
 */
import type { TraceEvent } from '../engine/core/trace.ts';
import type { Origin, ScenarioRun, ShownEvent } from './report.ts';

/** An event's `text`, `label` and `origin`. */
export type Gloss = [string, string | null, Origin | null];

export interface PackedEvents {
  /** JSON arrays of the same length: of `TraceEvent`, and of `Gloss`. */
  events: string;
  glosses: string;
  /** The time that is to be shown as zero. */
  startPs: number;
}

export type PackedRun = ScenarioRun<PackedEvents>;

function unpackEvents({ events, glosses, startPs }: PackedEvents): ShownEvent[] {
  const glossList: Gloss[] = JSON.parse(glosses);
  return (JSON.parse(events) as TraceEvent[]).map(({ id, timePs, kind, where, cause, fields }, index) => {
    const [text, label, origin] = glossList[index] as Gloss;
    return { id, timePs: timePs - startPs, kind, where, cause, fields, text, label, origin };
  });
}

export function unpack(run: PackedRun): ScenarioRun {
  let events: PackedEvents | ShownEvent[] = run.events;
  return {
    ...run,
    get events(): ShownEvent[] {
      if (!Array.isArray(events)) events = unpackEvents(events);
      return events;
    },
  };
}
