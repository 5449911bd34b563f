/** The messages between a `Grader` and its worker. */
import type { Executable } from '../sandbox/c/executable.ts';
import type { Problem } from '../sandbox/transpile.ts';
import type { JobOf, MessageOf } from './job-runner.ts';
import type { Findings } from './judge.ts';
import type { LabInfo, Reference } from './lab-package.ts';
import type { OutputLine, Report, ScenarioRun } from './report.ts';

interface LabJob {
  /** The absolute URL of the compiled lab. */
  labUrl: string;
}

export interface JobSource {
  source: string;
  /** Given if the source is C: what the compiler made of it. */
  c?: Executable | Problem | undefined;
}

interface SourceJob extends LabJob, JobSource {
  /** Sets the seed, the budgets and what the checks expect. */
  reference: Reference;
  /** Asks for each scenario's packets, in a file of at most this size. */
  captureBytes?: number;
}

interface SolutionJob extends LabJob {
  source: string;
  seed: number;
  variant?: number;
}

export type Side = 'server' | 'client';

/** `args` begins with the program's name. */
export interface PairJob extends Record<Side, { executable: Executable; args: string[] }> {
  seed: number;
  record: boolean;
  captureBytes?: number | undefined;
}

export interface PairRun<Run = ScenarioRun> {
  run: Run;
  /** Null for a program that did not exit. */
  statuses: Record<Side, number | null>;
}

/** The worker's results hold a `PackedRun` for each `Run`. */
export interface Jobs<Run = ScenarioRun> {
  describe: { request: LabJob; result: LabInfo };
  /** Runs a solution and keeps what the checks measured. */
  reference: { request: SolutionJob; result: Reference };
  /** `reference`, and `grade` of the solution against it, from one run. */
  solve: { request: SolutionJob; result: { reference: Reference; report: Report<Run> } };
  /** Runs and records one scenario, and judges nothing. */
  run: { request: SourceJob & { scenario: string }; result: Run };
  /** The same, with what its checks saw, for `judge` to put together with the other scenarios. */
  examine: { request: SourceJob & { scenario: string }; result: Findings<Run> };
  /** Runs every scenario and judges every check. `digest: false` saves hashing the traces. */
  grade: { request: SourceJob & { record: boolean; digest?: boolean }; result: Report<Run> };
  /** Runs two C programs against each other, outside any lab. */
  pair: { request: PairJob; result: PairRun<Run> };
}

export type Job = JobOf<Jobs>;

export interface Progress {
  /** The scenario under way, and its position among those that this job runs, from 0. */
  scenario: string;
  index: number;
  count: number;
  /** Printed since the last report. The final result holds all of it again. */
  output: OutputLine[];
}

export type WorkerMessage = MessageOf<Progress>;
