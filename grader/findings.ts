import type { Execution } from './execute.ts';
import type { Findings } from './judge.ts';
import type { Scenario, Verdict } from './lab.ts';
import type { Reference } from './lab-package.ts';
import type { PackedRun } from './packed-events.ts';
import type { Evidence } from './report.ts';

/** A check's own event if it has one; failing that, whatever else went wrong in the run. */
function evidenceFor(event: Verdict['event'], { observer, run: { fault, endPs } }: Execution): Evidence {
  const shown = event ?? observer.firstNote;
  const faultOrigin = fault?.line ? { where: fault.where ?? '', line: fault.line } : null;
  if (shown) return { eventId: shown.id, timePs: shown.timePs, origin: observer.originOf(shown.id) ?? faultOrigin };
  return { eventId: null, timePs: fault?.waits[0]?.sincePs ?? fault?.timePs ?? endPs, origin: faultOrigin };
}

/** Asks each of a scenario's checks what it saw. */
export function findingsOf(scenario: Scenario, execution: Execution, reference: Reference): Findings<PackedRun> {
  const checks = scenario.checks.map(({ name, title, kind, points, requires, survivesFault }, index) => {
    const verdict = execution.watches[index]?.judge(reference.measures[name] ?? null);
    const own = verdict && {
      credit: verdict.credit,
      message: verdict.message,
      diff: verdict.diff,
      evidence: verdict.event ? evidenceFor(verdict.event, execution) : undefined,
    };
    return { name, title, kind, points, requires, survivesFault, own };
  });
  return { run: execution.run, checks, evidence: evidenceFor(undefined, execution) };
}
