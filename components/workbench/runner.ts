import { batch, computed, signal } from '@preact/signals';
import type { LabCompilation } from '../../grader/c-lab.ts';
import { Unfinished } from '../../grader/grader.ts';
import type { GraderTeam } from '../../grader/grader-team.ts';
import type { JobSource, Progress } from '../../grader/jobs.ts';
import type { Reference } from '../../grader/lab-package.ts';
import type { OutputLine, Report, ScenarioRun } from '../../grader/report.ts';

/** For each scenario. */
const CAPTURE_BYTES = 32 * 2 ** 20;

/** What one scenario left behind. */
export interface Outcome {
  source: string;
  seed: number;
  output: OutputLine[];
  /** Null while it runs, and if it was stopped. */
  run: ScenarioRun | null;
}

export interface Attempt {
  source: string;
  reference: Reference;
}

export interface Activity extends Omit<Progress, 'output'> {
  type: 'run' | 'check';
  isCompiling?: boolean;
}

/** For source in C. */
export interface LabCompiler {
  /** Rejects with `Unfinished`. */
  compile(source: string, stop: AbortSignal): Promise<LabCompilation>;
  interrupt(): void;
}

interface Trouble extends Pick<Activity, 'scenario' | 'isCompiling'> {
  reason: Unfinished['reason'];
  message: string;
}

/** Runs and checks source in the grader's workers, and holds the latest results. */
export class Runner {
  readonly activity = signal<Activity | null>(null);
  /** For what need not be drawn again at each step of a job. */
  readonly isBusy = computed(() => this.activity.value !== null);
  /** By scenario id, from the latest Run or Check. */
  readonly outcomes = signal<Record<string, Outcome>>({});
  /** The latest Check that finished. A later Run leaves it in place. */
  readonly checked = signal<{ report: Report; source: string; variant: number } | null>(null);
  /** Why the latest job has no result, and the scenario that it had reached. */
  readonly unfinished = signal<Trouble | null>(null);
  /** What the C compiler last said, and of which text. */
  readonly compiled = signal<(LabCompilation & { source: string }) | null>(null);

  readonly labUrl: string;
  private readonly team: GraderTeam;
  private readonly compiler: LabCompiler | undefined;
  private latestJob = new AbortController();

  constructor(team: GraderTeam, labUrl: string, compiler?: LabCompiler) {
    this.compiler = compiler;
    this.team = team;
    this.labUrl = labUrl;
  }

  /** Resolves to null if the job did not finish. If it did, what `onShown` changes is drawn together with the result. */
  run(attempt: Attempt, scenario: string, onShown: () => void): Promise<ScenarioRun | null> {
    const job = { labUrl: this.labUrl, scenario, captureBytes: CAPTURE_BYTES, ...attempt };
    return this.track(
      { type: 'run', scenario, index: 0, count: 1 },
      attempt,
      (onProgress, c) => this.team.run({ ...job, c }, onProgress),
      (run) => {
        this.show([run], attempt.source, attempt.reference.seed);
        onShown();
      },
    );
  }

  check(attempt: Attempt, lab: string, scenarios: string[], onShown: (report: Report) => void): Promise<Report | null> {
    const job = { labUrl: this.labUrl, captureBytes: CAPTURE_BYTES, ...attempt };
    return this.track(
      { type: 'check', scenario: scenarios[0] ?? '', index: 0, count: scenarios.length },
      attempt,
      (onProgress, c) => this.team.check(lab, scenarios, { ...job, c }, onProgress),
      (report) => {
        this.checked.value = { report, source: attempt.source, variant: attempt.reference.variant };
        this.showChecked();
        onShown(report);
      },
    );
  }

  /** Brings back the runs that the latest Check judged. */
  showChecked(): void {
    const checked = this.checked.value;
    if (checked) this.show(checked.report.runs, checked.source, checked.report.seed);
  }

  stop(): void {
    if (this.activity.value?.isCompiling) this.compiler?.interrupt();
    this.abandonJob();
  }

  private abandonJob(): void {
    this.latestJob.abort();
    if (this.activity.value && !this.activity.value.isCompiling) this.team.stop();
  }

  private show(runs: ScenarioRun[], source: string, seed: number): void {
    this.outcomes.value = Object.fromEntries(runs.map((run) => [run.id, { source, seed, output: run.output, run }]));
    this.unfinished.value = null;
  }

  private async track<Result>(
    activity: Activity,
    { source, reference }: Attempt,
    submit: (onProgress: (progress: Progress) => void, c: JobSource['c']) => Promise<Result>,
    publish: (result: Result) => void,
  ): Promise<Result | null> {
    this.abandonJob();
    const job = new AbortController();
    this.latestJob = job;
    const onProgress = ({ output, ...position }: Progress): void => {
      const outcomes = this.outcomes.value;
      const all = (outcomes[position.scenario]?.output ?? []).concat(output);
      batch(() => {
        this.activity.value = { type: activity.type, ...position };
        this.outcomes.value = {
          ...outcomes,
          [position.scenario]: { source, seed: reference.seed, output: all, run: null },
        };
      });
    };
    batch(() => {
      this.activity.value = { ...activity, isCompiling: this.compiler !== undefined };
      this.outcomes.value = {};
      this.unfinished.value = null;
    });
    const compileWith = async (compiler: LabCompiler): Promise<JobSource['c']> => {
      const compilation = await compiler.compile(source, job.signal);
      batch(() => {
        this.compiled.value = { ...compilation, source };
        this.activity.value = activity;
      });
      return compilation.c;
    };
    try {
      const result = await submit(onProgress, this.compiler && (await compileWith(this.compiler)));
      batch(() => publish(result));
      return result;
    } catch (error) {
      const reason = error instanceof Unfinished ? error.reason : 'failed';
      const { scenario, isCompiling } = this.activity.value ?? activity;
      if (job === this.latestJob)
        this.unfinished.value = { reason, message: (error as Error).message, scenario, isCompiling };
      return null;
    } finally {
      if (job === this.latestJob) this.activity.value = null;
    }
  }
}
