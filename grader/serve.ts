/** The worker's side of `Grader`: the same code in the browser and in Node. */
import { type Executable, load } from '../sandbox/c/executable.ts';
import { compileInterpreter, interpretersInTurn } from '../sandbox/interpreter.ts';
import { type Problem, transpile } from '../sandbox/transpile.ts';
import { budgetFrom, REFERENCE_BUDGET } from './budget.ts';
import { type Compiled, type Execution, execute, type Order } from './execute.ts';
import { findingsOf } from './findings.ts';
import { serving } from './job-runner.ts';
import type { Job, Jobs, Progress, WorkerMessage } from './jobs.ts';
import { type Findings, judge } from './judge.ts';
import type { Lab, Scenario } from './lab.ts';
import { type LabInfo, type Reference, sourceLanguage, type Usage } from './lab-package.ts';
import type { PackedRun } from './packed-events.ts';
import type { OutputLine, Report } from './report.ts';

/** The first lines go out one by one, so that Stop loses none of a short program's output. The rest go in batches. */
const UNBATCHED_LINES = 100;
const BATCH_LINES = 100;

/** What the lab compiler makes of a folder. */
interface CompiledLab {
  id: string;
  lab: Lab;
}

type Runner = (scenario: Scenario, budget: Usage) => Promise<Execution>;

function describe({ id, lab: { incident: _, meter: _meter, ...lab } }: CompiledLab): LabInfo {
  return {
    ...lab,
    id,
    languages: [sourceLanguage(lab)],
    apis: lab.apis.map(({ module }) => module),
    scenarios: lab.scenarios.map(({ id, title }) => ({ id, title })),
    checks: lab.scenarios.flatMap(({ id, checks }) =>
      checks.map(({ name, title, kind, points }) => ({ name, title, kind, scenario: id, points })),
    ),
  };
}

/** Runs the solution in one scenario, and adds what it did to `reference`. */
async function measure(scenario: Scenario, reference: Reference, run: Runner): Promise<Execution> {
  const execution = await run(scenario, REFERENCE_BUDGET);
  const { fault } = execution.run;
  if (fault) {
    const error = new Error(
      `The reference solution fails in "${scenario.id}" with seed ${reference.seed}. ${fault.message}`,
    );
    throw Object.assign(error, { stack: `at solution:${fault.line ?? ''}` });
  }
  reference.usage[scenario.id] = execution.usage;
  // As every reference is, by the time that a check is given it.
  for (const [index, { name }] of scenario.checks.entries())
    reference.measures[name] = JSON.parse(JSON.stringify(execution.watches[index]?.measure() ?? null));
  return execution;
}

async function grade(
  { id, lab }: CompiledLab,
  reference: Reference,
  run: (scenario: Scenario) => Promise<Execution>,
): Promise<Report<PackedRun>> {
  const findings: Findings<PackedRun>[] = [];
  for (const scenario of lab.scenarios) findings.push(findingsOf(scenario, await run(scenario), reference));
  return judge(id, reference.seed, findings);
}

function outputSender(
  progress: Omit<Progress, 'output'>,
  report: (progress: Progress) => void,
): (line: OutputLine) => void {
  const waiting: OutputLine[] = [];
  let lines = 0;
  report({ ...progress, output: [] });
  return (line) => {
    waiting.push(line);
    if (++lines <= UNBATCHED_LINES || waiting.length === BATCH_LINES)
      report({ ...progress, output: waiting.splice(0) });
  };
}

/** A Check sends the same source once for each scenario. */
let translated: { lab: Lab; source: string; result: Compiled | Problem } | undefined;

function translate(lab: Lab, source: string): Compiled | Problem {
  if (translated?.lab !== lab || translated.source !== source) {
    const plain = transpile(source);
    translated = { lab, source, result: lab.meter && 'code' in plain ? lab.meter.instrument(plain.code) : plain };
  }
  return translated.result;
}

async function prepare(lab: Lab, source: string, c: Executable | Problem | undefined): Promise<Compiled | Problem> {
  if (lab.incident) return { code: '' };
  if (!c) return translate(lab, source);
  if ('kind' in c) return c;
  const program = await load(c);
  return { programOf: () => program };
}

async function perform(
  job: Job,
  startInterpreter: Order['startInterpreter'],
  report: (progress: Progress) => void,
): Promise<Jobs<PackedRun>[keyof Jobs]['result']> {
  if (job.type === 'pair') {
    const { runPair } = await import('./c-pair.ts');
    return runPair(job, { startInterpreter, onOutput: outputSender({ scenario: 'main', index: 0, count: 1 }, report) });
  }
  const compiledLab: CompiledLab = await import(/* @vite-ignore */ job.labUrl);
  if (job.type === 'describe') return describe(compiledLab);

  const { lab } = compiledLab;
  const scenarios = 'scenario' in job ? lab.scenarios.filter(({ id }) => id === job.scenario) : lab.scenarios;
  const { source } = job;
  const graded = 'reference' in job ? job : undefined;
  const compiled = await prepare(lab, source, graded?.c);
  const { seed, variant = seed } = 'reference' in job ? job.reference : job;
  const record = 'scenario' in job || (job.type === 'grade' && job.record);
  const digest = 'scenario' in job || (job.type === 'grade' && job.digest !== false);
  const run: Runner = (scenario, budget) => {
    const progress = { scenario: scenario.id, index: scenarios.indexOf(scenario), count: scenarios.length };
    return execute({
      startInterpreter,
      lab,
      scenario,
      source,
      compiled,
      seed,
      variant,
      budget,
      record,
      digest,
      captureBytes: graded?.captureBytes,
      onOutput: outputSender(progress, report),
    });
  };

  if (!graded) {
    const reference: Reference = { seed, variant, usage: {}, measures: {} };
    const runSolution = (scenario: Scenario): Promise<Execution> => measure(scenario, reference, run);
    if (job.type === 'solve') return { reference, report: await grade(compiledLab, reference, runSolution) };
    for (const scenario of scenarios) await runSolution(scenario);
    return reference;
  }
  const { reference } = graded;
  const runOnBudget = (scenario: Scenario): Promise<Execution> =>
    run(scenario, budgetFrom(reference.usage[scenario.id] as Usage));
  if (graded.type === 'grade') return grade(compiledLab, reference, runOnBudget);
  const [scenario] = scenarios;
  if (!scenario) throw new Error(`The lab has no scenario "${graded.scenario}".`);
  const execution = await runOnBudget(scenario);
  return graded.type === 'run' ? execution.run : findingsOf(scenario, execution, reference);
}

/** Returns the handler for a worker's jobs, which must come one at a time. `quickJs` is the bytes of its WebAssembly file. */
export function serveJobs(
  quickJs: Promise<Uint8Array>,
  post: (message: WorkerMessage) => void,
): (job: Job) => Promise<void> {
  const interpreters = quickJs.then(compileInterpreter).then(interpretersInTurn);
  // A download may fail before the first job arrives, which is then the one to report it.
  interpreters.catch(() => undefined);
  return serving<Job, Progress>(async (job, report) => perform(job, await interpreters, report), post);
}
