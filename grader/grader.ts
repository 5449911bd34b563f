import { JobRunner, type StartWorker } from './job-runner.ts';
import type { Job, Jobs, Progress } from './jobs.ts';
import { type PackedRun, unpack } from './packed-events.ts';
import type { Report } from './report.ts';

export { Unfinished, type WorkerHandle } from './job-runner.ts';

export const DEFAULT_WALL_CLOCK_MS = 60_000;

type Packed<Type extends keyof Jobs> = Jobs<PackedRun>[Type]['result'];

function unpackReport(report: Report<PackedRun>): Report {
  return { ...report, runs: report.runs.map(unpack) };
}

const UNPACK: { [Type in keyof Jobs]: (result: Packed<Type>) => Jobs[Type]['result'] } = {
  describe: (info) => info,
  reference: (reference) => reference,
  solve: ({ reference, report }) => ({ reference, report: unpackReport(report) }),
  run: unpack,
  examine: (findings) => ({ ...findings, run: unpack(findings.run) }),
  grade: unpackReport,
  pair: ({ run, statuses }) => ({ run: unpack(run), statuses }),
};

/** Runs student code, in a worker that runs `serveJobs`. */
export class Grader extends JobRunner<Jobs, Progress> {
  constructor(startWorker: StartWorker<Progress>, wallClockMs: number = DEFAULT_WALL_CLOCK_MS) {
    super(startWorker, wallClockMs);
  }

  override async submit<J extends Job>(
    job: J,
    onProgress?: (progress: Progress) => void,
    wallClockMs?: number,
  ): Promise<Jobs[J['type']]['result']> {
    const result = await super.submit(job, onProgress, wallClockMs);
    return UNPACK[job.type as J['type']](result as Packed<J['type']>);
  }
}
