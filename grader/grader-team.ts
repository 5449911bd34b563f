import { Grader, Unfinished } from './grader.ts';
import type { StartWorker } from './job-runner.ts';
import type { Jobs, Progress } from './jobs.ts';
import { type Findings, judge } from './judge.ts';
import type { Report, ScenarioRun } from './report.ts';

export type CheckJob = Omit<Jobs['examine']['request'], 'scenario'>;

/** One scenario's turn: what it has printed and nobody has yet been shown, and how it ends. */
interface Part {
  scenario: string;
  /** How many events the solution's run has: a guess at how long this one will take. */
  weight: number;
  unshown: Progress['output'];
  ending?: Promise<Findings>;
}

function heaviest(parts: Part[]): Part | undefined {
  return parts.toSorted((a, b) => b.weight - a.weight)[0];
}

/**
 * Shares a Check's scenarios among workers. What it reports, and in what order, is what one worker would: a scenario's
 * output and its failure both wait until those before it have ended. The first worker takes them in order, so that
 * progress shows. The others take the heaviest first, so that no long one is left to run alone at the end.
 */
export class GraderTeam {
  private readonly graders: readonly [Grader, ...Grader[]];
  private stopCheck = (): void => {};

  constructor(graders: readonly [Grader, ...Grader[]]) {
    this.graders = graders;
  }

  /** One scenario, unjudged. Stops the job under way, if any. */
  run(job: Jobs['run']['request'], onProgress?: (progress: Progress) => void): Promise<ScenarioRun> {
    this.stop();
    return this.graders[0].submit({ ...job, type: 'run' }, onProgress);
  }

  /** `scenarios` are all of the lab's, in order. Stops the job under way, if any. Rejects with `Unfinished`. */
  async check(
    lab: string,
    scenarios: readonly string[],
    job: CheckJob,
    onProgress: (progress: Progress) => void = () => {},
  ): Promise<Report> {
    this.stop();
    const { usage, seed } = job.reference;
    const parts: Part[] = scenarios.map((scenario) => ({
      scenario,
      weight: usage[scenario]?.events ?? 0,
      unshown: [],
    }));
    const findings: Findings[] = [];
    let isOver = false;
    const show = ({ scenario, unshown }: Part): void =>
      onProgress({ scenario, index: findings.length, count: parts.length, output: unshown.splice(0) });
    const work = (grader: Grader): void => {
      const waiting = parts.filter(({ ending }) => !ending);
      const part = grader === this.graders[0] ? waiting[0] : heaviest(waiting);
      if (isOver || !part) return;
      part.ending = grader.submit({ ...job, type: 'examine', scenario: part.scenario }, ({ output }) => {
        part.unshown.push(...output);
        if (part === parts[findings.length] && output.length > 0) show(part);
      });
      // A failure is met below, in its turn.
      part.ending.then(() => work(grader)).catch(() => {});
    };
    const end = (): void => {
      if (!isOver) for (const grader of this.graders) if (!grader.isIdle) grader.stop();
      isOver = true;
    };
    this.stopCheck = end;
    try {
      for (const grader of this.graders) work(grader);
      for (const part of parts) {
        if (isOver || !part.ending) throw new Unfinished('stopped', 'Stopped.');
        show(part);
        findings.push(await part.ending);
      }
    } finally {
      end();
    }
    return judge(lab, seed, findings);
  }

  /** Ends the job under way, and frees the workers that it was using. */
  stop(): void {
    this.stopCheck();
    if (!this.graders[0].isIdle) this.graders[0].stop();
  }
}

/** Two workers, unless there is only one core. Each must load and warm up the engine for itself, so more gain little. */
export function teamOf(startWorker: StartWorker<Progress>, cores: number, wallClockMs?: number): GraderTeam {
  const grader = (): Grader => new Grader(startWorker, wallClockMs);
  return new GraderTeam(cores > 1 ? [grader(), grader()] : [grader()]);
}
