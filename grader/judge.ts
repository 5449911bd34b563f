import { formatTime } from '../engine/core/format.ts';
import type { Scenario, Verdict } from './lab.ts';
import type { CheckResult, Evidence, Fault, Report, ScenarioRun } from './report.ts';

type CheckInfo = Pick<Scenario['checks'][number], 'name' | 'title' | 'kind' | 'points' | 'requires' | 'survivesFault'>;
/** A verdict, with the place of its event if it has one. */
type Finding = Omit<Verdict, 'event'> & { evidence?: Evidence | undefined };

/** What one scenario's checks saw, each by itself. It needs no other scenario, and can be sent from a worker. */
export interface Findings<Run = ScenarioRun> {
  run: Run;
  /** `own` is missing if the student's code never ran. */
  checks: (CheckInfo & { own: Finding | undefined })[];
  /** For a failure that has none of its own. */
  evidence: Evidence;
}

/** After these, the student's code has done nothing that a check could judge. */
const NEVER_RAN: Fault['kind'][] = ['syntax', 'missing-export', 'limit'];

/** Scores are kept to hundredths, so that sums are the same everywhere and read well. */
export function rounded(score: number): number {
  return Math.round(score * 100) / 100;
}

type Ruling = Finding & Pick<CheckResult, 'waitsOn'>;

function verdictOn(check: CheckInfo, own: Finding | undefined, fault: Fault | null, earlier: CheckResult[]): Ruling {
  if (!own || (fault && NEVER_RAN.includes(fault.kind))) return { credit: 0, message: (fault as Fault).message };
  if (fault && own.credit < 1) {
    const cutShort =
      fault.kind === 'hang' || own.evidence ? '' : ` An error on ${fault.where} ended the run: mend that first.`;
    return { ...own, credit: 0, message: `${own.message}${cutShort}\n${fault.message}` };
  }
  if (fault && !check.survivesFault)
    return { credit: 0, message: `This counts only if the run ends well, and it did not.\n${fault.message}` };
  const unmet = earlier.find(({ name, passed }) => !passed && check.requires?.includes(name));
  if (!unmet) return own;
  const waitsOn = unmet.waitsOn ?? unmet.title;
  const message = `This counts only once the check "${waitsOn}" passes.`;
  if (own.credit < 1) return { ...own, credit: 0, message: `${own.message}\n${message}` };
  return { credit: 0, message: check.kind === 'target' ? `${own.message}\n${message}` : message, waitsOn };
}

function located(message: string, { timePs, origin }: Evidence, seed: number, fault: Fault | null): string {
  if (fault && NEVER_RAN.includes(fault.kind)) return message;
  const place = origin ? `, from line ${origin.line} on ${origin.where}` : '';
  return `${message}\n(At ${formatTime(timePs)}${place}, with seed ${seed}.)`;
}

/** Judges all of a lab's checks, from the findings of its scenarios in order. */
export function judge<Run extends ScenarioRun<unknown>>(
  lab: string,
  seed: number,
  scenarios: readonly Findings<Run>[],
): Report<Run> {
  const checks: CheckResult[] = [];
  for (const { run, ...findings } of scenarios) {
    for (const check of findings.checks) {
      const verdict = verdictOn(check, check.own, run.fault, checks);
      const passed = verdict.credit === 1;
      const evidence = passed ? null : (verdict.evidence ?? findings.evidence);
      checks.push({
        name: check.name,
        title: check.title,
        kind: check.kind,
        scenario: run.id,
        passed,
        score: rounded(verdict.credit * check.points),
        maxScore: check.points,
        message: evidence ? located(verdict.message, evidence, seed, run.fault) : verdict.message,
        evidence,
        diff: verdict.diff ?? null,
        ...(verdict.waitsOn !== undefined && { waitsOn: verdict.waitsOn }),
      });
    }
  }
  const total = (key: 'score' | 'maxScore'): number => rounded(checks.reduce((sum, check) => sum + check[key], 0));
  const runs = scenarios.map(({ run }) => run);
  return { lab, seed, score: total('score'), maxScore: total('maxScore'), checks, runs };
}
