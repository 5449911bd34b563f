import { formatCount, formatTime } from '../engine/core/format.ts';
import { type RunEnd, Simulation } from '../engine/core/simulation.ts';
import { LAST_TIME_PS, MS } from '../engine/core/time.ts';
import type { Host } from '../engine/scenario/cluster.ts';
import { Tap } from '../engine/wire/capture/tap.ts';
import type { Loaded } from '../sandbox/c/executable.ts';
import { CProgram } from '../sandbox/c/run/program.ts';
import type { Interpreter } from '../sandbox/interpreter.ts';
import { MAX_HOST_MEMORY_BYTES } from '../sandbox/limits.ts';
import { Mechanism } from '../sandbox/mechanism.ts';
import { describeWait, Program, type RunningProgram } from '../sandbox/program.ts';
import { RunEnded, Supervisor } from '../sandbox/supervisor.ts';
import type { Problem } from '../sandbox/transpile.ts';
import { captureOf } from './capture.ts';
import type { Lab, Run, Scenario, Watch } from './lab.ts';
import type { Usage } from './lab-package.ts';
import { type Observation, Observer } from './observer.ts';
import type { PackedRun } from './packed-events.ts';
import { type PlotSpec, recordPlot, type ShownPlot } from './plots.ts';

/** How long the network runs on after the last program returns, for packets still on their way. */
const LINGER_PS = 1 * MS;
const MAX_WAITS_SHOWN = 8;

/** JavaScript, or what gives each host its C program. */
export type Compiled = { code: string } | { programOf(host: string): Loaded };

export interface Order extends Observation {
  startInterpreter: () => Promise<Interpreter>;
  lab: Pick<Lab, 'apis' | 'incident' | 'meter'>;
  scenario: Scenario;
  source: string;
  /** Of no use to an incident, whose source is a transcript. */
  compiled: Compiled | Problem;
  seed: number;
  variant: number;
  budget: Usage;
  captureBytes?: number | undefined;
  /** Where some programs start late: how many there will be. */
  programCount?: number;
  /** What to say, if not "Deadlock", when programs still wait and nothing is left to happen. */
  whenIdle?: () => string | undefined;
}

export interface Execution {
  run: PackedRun;
  /** One for each of the scenario's checks; none if the student's code never ran. */
  watches: Watch[];
  usage: Usage;
  observer: Observer;
  sim: Simulation;
}

/** The student's code in one scenario. */
class Stage implements Run {
  readonly sim: Simulation;
  readonly places: string[] = [];
  /** Null in a run that is not recorded. */
  readonly plots: (() => ShownPlot)[] | null;
  private readonly supervisor: Supervisor;
  private readonly order: Order;
  private readonly compiled: Compiled;
  private readonly programs: RunningProgram[] = [];

  constructor(supervisor: Supervisor, order: Order) {
    this.plots = order.record ? [] : null;
    this.sim = supervisor.sim;
    this.supervisor = supervisor;
    this.order = order;
    this.compiled = 'kind' in order.compiled ? { code: '' } : order.compiled;
  }

  start(host: Host, entry: string, ...args: unknown[]): RunningProgram {
    const onReturn = (): void => {
      if (this.allReturned) this.sim.at(host.cpu.nowPs + LINGER_PS, () => this.sim.halt());
    };
    const { supervisor, compiled } = this;
    const { lab } = this.order;
    const launch = { host, entry, args, onReturn };
    const program =
      'code' in compiled
        ? new Program(supervisor, compiled.code, lab.apis, launch)
        : new CProgram(supervisor, compiled.programOf(host.name), lab.apis, launch);
    this.programs.push(program);
    this.places.push(host.name);
    return program;
  }

  load(place: string | Host): Mechanism {
    if (!('code' in this.compiled)) throw new Error('Only a lab whose scenarios start programs can have a C version.');
    const mechanism = new Mechanism(this.supervisor, place, this.compiled.code, this.order.lab.apis);
    this.places.push(mechanism.where);
    if (this.supervisor.ended) throw new RunEnded();
    return mechanism;
  }

  plot(spec: PlotSpec): void {
    this.plots?.push(recordPlot(this.sim, spec));
  }

  /** Faults the run if the simulation stopped with work undone. */
  conclude(end: RunEnd, { deadlinePs }: Scenario, budget: Usage): void {
    if (this.allReturned && (this.programs.length > 0 || end !== 'events')) return;
    const waits = this.programs.flatMap((program) => program.waits).slice(0, MAX_WAITS_SHOWN);
    const returned = this.programs.filter(({ endPs }) => endPs !== null);
    const headline = {
      idle: this.order.whenIdle?.() ?? 'Deadlock: every program is waiting, and nothing is left to happen.',
      events: `The run hangs: the network went through ${formatCount(budget.events)} events, far more than it should need.`,
      time: `The run hangs: it was still waiting after ${formatTime(deadlinePs)} of simulated time.`,
    }[end === 'halted' ? 'time' : end];
    const lines = [
      headline,
      ...waits.map(describeWait),
      ...returned.map(({ host, endPs }) => `${host.name} returned at ${formatTime(endPs as number)}.`),
    ];
    const problem = {
      kind: 'hang',
      message: lines.join('\n'),
      line: waits[0]?.line ?? null,
      ...(waits[0]?.file && { file: waits[0].file }),
    } as const;
    this.supervisor.fail(problem, waits[0]?.where ?? null, waits);
  }

  private get allReturned(): boolean {
    return this.programs.length >= (this.order.programCount ?? 0) && this.programs.every(({ endPs }) => endPs !== null);
  }
}

/** Runs one scenario in a fresh simulation and a fresh interpreter. It throws only for a bug in the lab or engine. */
export async function execute(order: Order): Promise<Execution> {
  const { startInterpreter, lab, scenario, compiled, seed, budget, captureBytes } = order;
  if ('replay' in scenario) return scenario.replay(order);
  const sim = new Simulation(seed, 'programOf' in compiled ? MAX_HOST_MEMORY_BYTES : null);
  const observer = new Observer(sim.trace, lab.apis, order);
  const tap = captureBytes ? new Tap(sim.trace, { maxBytes: captureBytes }) : null;
  const supervisor = new Supervisor(sim, await startInterpreter(), budget, (where, text, line, timePs) =>
    observer.print({ timePs, where, stream: 'log', text, line }),
  );
  supervisor.meter = lab.meter ?? null;
  const stage = new Stage(supervisor, order);
  let watches: Watch[] = [];
  try {
    if ('kind' in compiled) {
      supervisor.fail(compiled, null);
    } else {
      watches = scenario.begin(stage);
      stage.conclude(sim.run({ untilPs: scenario.deadlinePs, maxEvents: budget.events }), scenario, budget);
    }
  } catch (error) {
    if (!(error instanceof RunEnded)) throw error;
  }
  if (supervisor.bug) throw supervisor.bug.error;
  sim.trace.release(LAST_TIME_PS);

  const { id, title } = scenario;
  const run: PackedRun = { id, title, hosts: stage.places, ...observer.summary(), fault: supervisor.fault };
  if (stage.plots?.length) run.plots = stage.plots.map((collect) => collect());
  if (tap) run.capture = captureOf(tap);
  return { run, watches, usage: { ...supervisor.usage, events: sim.eventCount }, observer, sim };
}
